#include "ui/widgets/button.hpp"

#include <QAction>
#include <QKeyEvent>
#include <QPainter>

#include "ui/theme/box.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {

Button::Button(const QString& text, Kind kind, Icon icon)
    : QPushButton(text), kind_(kind), icon_(icon) {
  setAttribute(Qt::WA_Hover);
  setAutoDefault(false);
  // A click takes no focus, so the ring appears only for the keyboard and Space still pauses.
  setFocusPolicy(Qt::TabFocus);
  setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
}

Button::Button(Icon icon, const QString& name, Kind kind) : Button(QString(), kind, icon) {
  setAccessibleName(name);
  setToolTip(plainTip(name));
}

void Button::setGlyph(Icon icon) {
  if (std::exchange(icon_, icon) == icon) return;
  updateGeometry();
  update();
}

void Button::follow(QAction* action) {
  setEnabled(action->isEnabled());
  connect(action, &QAction::enabledChanged, this, &QWidget::setEnabled);
  connect(this, &QPushButton::clicked, action, &QAction::trigger);
  const QString keys = action->shortcut().toString(QKeySequence::NativeText);
  if (!keys.isEmpty()) setToolTip(plainTip(QString("%1 (%2)").arg(action->text(), keys)));
}

int Button::contentWidth() const {
  const int picture = icon_ == Icon::None ? 0 : text().isEmpty() ? 16 : 22;
  return picture + textWidth(strong(text()));
}

QSize Button::sizeHint() const {
  return {text().isEmpty() ? scaled(28) : contentWidth() + 22, scaled(28)};
}

bool Button::event(QEvent* event) {
  if (event->type() == QEvent::ShortcutOverride &&
      static_cast<QKeyEvent*>(event)->key() == Qt::Key_Space) {
    event->accept();
    return true;
  }
  return QPushButton::event(event);
}

void Button::paintEvent(QPaintEvent*) {
  const Colors& c = colors();
  const bool pointed = isEnabled() && underMouse();
  QColor fill = isDown() ? c.line : c.raised;
  QColor border = pointed ? c.edge : c.line;
  QColor ink = kind_ == Kind::Danger ? c.no : c.text;
  if (kind_ == Kind::Primary && isEnabled()) {
    border = fill = isDown() ? c.ok.darker(112) : pointed ? c.ok.lighter(108) : c.ok;
    ink = c.onAccent;
  } else if (kind_ == Kind::Quiet) {
    border = Qt::transparent;
    if (!pointed && !isChecked()) std::tie(fill, ink) = std::tie(border, c.muted);
  }
  if (hasFocus()) border = kind_ == Kind::Primary ? c.text : c.ok;

  QPainter painter(this);
  if (!isEnabled()) painter.setOpacity(kDisabledOpacity);
  paintBox(painter, rect(), fill, border);
  const int left = (width() - contentWidth()) / 2;
  paintIcon(painter, QRect(left, (height() - 16) / 2, 16, 16), icon_, ink);
  painter.setFont(typeface(Type::Body, true));
  painter.setPen(ink);
  const qreal baseline = qRound((height() + QFontMetricsF(painter.font()).capHeight()) / 2);
  painter.drawText(QPointF(left + (icon_ == Icon::None ? 0 : 22), baseline), oneLine(text()));
}

}  // namespace sluice::ui
