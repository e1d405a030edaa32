#include "ui/widgets/icon_view.hpp"

#include <QPainter>

namespace sluice::ui {

IconView::IconView(Icon icon, Tone tone, int side) : icon_(icon), tone_(tone) {
  setFixedSize(side, side);
}

void IconView::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  paintIcon(painter, rect(), icon_, colorOf(tone_));
}

}  // namespace sluice::ui
