#include "ui/widgets/choice.hpp"

#include <QKeyEvent>
#include <QPainter>

#include "ui/theme/box.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {

Choice::Choice(const QString& name, QStringList options, int current)
    : options_(std::move(options)) {
  setAccessibleName(name);
  setFocusPolicy(Qt::TabFocus);
  setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  setCurrent(current);
}

void Choice::setCurrent(int index) {
  if (std::exchange(current_, index) == index) return;
  setAccessibleDescription(options_.value(index));
  update();
}

QRect Choice::optionRect(int index) const {
  QRect box(3, 3, 0, scaled(28) - 6);
  for (int i = 0; i <= index; ++i) {
    box.translate(box.width(), 0);
    box.setWidth(textWidth(strong(options_[i]), Type::Small) + 18);
  }
  return box;
}

QSize Choice::sizeHint() const {
  return {optionRect(count() - 1).right() + 4, scaled(28)};
}

void Choice::paintEvent(QPaintEvent*) {
  const Colors& c = colors();
  QPainter painter(this);
  if (!isEnabled()) painter.setOpacity(kDisabledOpacity);
  paintBox(painter, rect(), c.window, hasFocus() ? c.ok : c.line);
  for (int i = 0; i < count(); ++i) {
    const bool on = i == current_;
    if (on) {
      const bool dark = Theme::instance().isDark();
      paintBox(painter, optionRect(i), dark ? c.line : c.panel, c.line, 4);
    }
    paintText(painter, optionRect(i), on ? strong(options_[i]) : muted(options_[i]), Type::Small,
              Tone::Text, Qt::AlignHCenter);
  }
}

void Choice::choose(int index) {
  if (index < 0 || index >= count() || index == current_) return;
  setCurrent(index);
  Q_EMIT chosen(index);
}

void Choice::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return;
  for (int i = 0; i < count(); ++i) {
    if (event->position().x() <= optionRect(i).right()) return choose(i);
  }
}

void Choice::keyPressEvent(QKeyEvent* event) {
  switch (event->key()) {
    case Qt::Key_Left: return choose(current_ - 1);
    case Qt::Key_Right: return choose(current_ + 1);
    default: QWidget::keyPressEvent(event);
  }
}

}  // namespace sluice::ui
