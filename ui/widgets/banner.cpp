#include "ui/widgets/banner.hpp"

#include <QPainter>

#include "ui/theme/box.hpp"
#include "ui/theme/icons.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {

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

}  // namespace sluice::ui
