#include "ui/widgets/card.hpp"

#include <QPaintEvent>
#include <QPainter>

#include "ui/widgets/button.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {

void paintBox(QPainter& painter, const QRectF& box, const QColor& fill, const QColor& border,
              qreal radius) {
  const bool bordered = border.alpha() > 0;
  const qreal inset = bordered ? 0.5 : 0;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(bordered ? QPen(border) : QPen(Qt::NoPen));
  painter.setBrush(fill);
  painter.drawRoundedRect(box.adjusted(inset, inset, -inset, -inset), radius, radius);
  painter.restore();
}

Card::Card(QLayout* content, Kind kind, int padding) : kind_(kind) {
  setLayout(padded(content, padding + 1));
}

void Card::paintEvent(QPaintEvent* event) {
  QPainter painter(this);
  const QColor fill = kind_ == Kind::Panel ? colors().panel : colors().window;
  // Most repaints are of a child, and need not trace the outline.
  if (rect().adjusted(8, 8, -8, -8).contains(event->rect())) {
    painter.fillRect(event->rect(), fill);
  } else {
    paintBox(painter, rect(), fill, colors().line, 8);
  }
}

Tile::Tile(const QString& name) : name_(name), value_("–") {
  setAccessibleName(name);
  setAttribute(Qt::WA_Hover);
  setCursor(Qt::PointingHandCursor);
  setFocusPolicy(Qt::TabFocus);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void Tile::set(const QString& value, const QString& unit, const Text& foot, Tone tone) {
  if (value == value_ && unit == unit_ && foot == foot_ && tone == tone_) return;
  std::tie(value_, unit_, foot_, tone_) = std::tie(value, unit, foot, tone);
  setAccessibleDescription(QString("%1 %2. %3").arg(value, unit, foot.plain()));
  update();
}

QSize Tile::sizeHint() const {
  return {scaled(150), scaled(70) + 24};
}

void Tile::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  const Colors& c = colors();
  paintBox(painter, rect(), c.panel, hasFocus() ? c.ok : underMouse() ? c.edge : c.line, 8);
  const auto line = [&](int top, int tall) {
    return QRectF(13, 12 + scaled(top), width() - 22, scaled(tall));
  };
  paintText(painter, line(0, 18), name_, Type::Small, Tone::Muted);
  const Text unit(Span{"  " + unit_, Tone::Muted, false, Type::Body});
  paintText(painter, line(18, 34), Text(value_) + unit, Type::Big, tone_);
  paintText(painter, line(52, 18), foot_, Type::Small, Tone::Muted);
}

Banner::Banner(Tone tone, const Text& text)
    : tone_(tone), label_((new Label(text))->wrapped()), row_(row({{label_, 1}})) {
  setLayout(padded(row_, {32, 8, 10, 8}));
  row_->addStrut(scaled(28));
}

void Banner::set(Tone tone, const Text& text) {
  label_->setText(text);
  if (std::exchange(tone_, tone) != tone) update();
}

Button* Banner::addButton(const QString& text) {
  auto* button = new Button(text);
  row_->addWidget(button);
  return button;
}

void Banner::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  paintBox(painter, rect(), tintOf(tone_), Qt::transparent, 8);
  paintMark(painter, {18, height() / 2.0}, 9, tone_);
}

EmptyState::EmptyState(Icon icon, const QString& title, const Text& explanation)
    : title_((new Label(strong(title), Type::Lead))->aligned(Qt::AlignHCenter)),
      explanation_(
          (new Label(explanation, Type::Body, Tone::Muted))->wrapped()->aligned(Qt::AlignHCenter)) {
  auto* picture = row({kStretch, new IconView(icon, Tone::Muted, 28), kStretch});
  setLayout(padded(column({kStretch, picture, title_, explanation_, kStretch}, 8), kPageMargin));
}

void EmptyState::set(const QString& title, const Text& explanation) {
  title_->setText(strong(title));
  explanation_->setText(explanation);
}

void EmptyState::add(QWidget* widget) {
  auto* lines = static_cast<QBoxLayout*>(layout());
  lines->insertWidget(lines->count() - 1, widget, 0, Qt::AlignHCenter);
}

IconView::IconView(Icon icon, Tone tone, int side) : icon_(icon), tone_(tone) {
  setFixedSize(side, side);
}

void IconView::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  paintIcon(painter, rect(), icon_, colorOf(tone_));
}

}  // namespace sluice::ui
