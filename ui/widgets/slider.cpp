#include "ui/widgets/slider.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QStyle>

#include "ui/theme/box.hpp"
#include "ui/theme/theme.hpp"

namespace sluice::ui {
namespace {

constexpr int kSliderSteps = 1000;
constexpr int kKnobRadius = 7;

}  // namespace

Slider::Slider(const QString& name) : QSlider(Qt::Horizontal) {
  setAccessibleName(name);
  setAttribute(Qt::WA_Hover);
  setFocusPolicy(Qt::TabFocus);
  setRange(0, kSliderSteps);
  setSingleStep(kSliderSteps / 40);
  setPageStep(kSliderSteps / 8);
  connect(this, &QSlider::valueChanged, this, [this] { Q_EMIT moved(fraction()); });
}

double Slider::fraction() const {
  return static_cast<double>(value()) / kSliderSteps;
}

void Slider::setFraction(double fraction) {
  if (isSliderDown()) return;
  const QSignalBlocker quiet(this);
  setValue(qRound(std::clamp(fraction, 0.0, 1.0) * kSliderSteps));
}

void Slider::setMark(double fraction) {
  if (std::exchange(mark_, fraction) != fraction) update();
}

QPoint Slider::pointAt(double fraction) const {
  return {kKnobRadius + qRound(fraction * (width() - 2 * kKnobRadius)), height() / 2};
}

void Slider::paintEvent(QPaintEvent*) {
  const Colors& c = colors();
  const QColor accent = isEnabled() ? c.ok : c.edge;
  const QPointF knob = pointAt(fraction());
  QPainter painter(this);
  paintBox(painter, QRectF(0, knob.y() - 2, width(), 4), c.line, Qt::transparent, 2);
  paintBox(painter, QRectF(0, knob.y() - 2, knob.x(), 4), accent, Qt::transparent, 2);
  if (mark_ >= 0) {
    const QRectF tick(pointAt(std::min(mark_, 1.0)).x() - 1, knob.y() - 5, 2, 10);
    paintBox(painter, tick, c.muted, Qt::transparent, 1);
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(hasFocus() ? c.text : accent, 2));
  painter.setBrush(isSliderDown() || hasFocus() || (underMouse() && isEnabled()) ? accent
                                                                                 : c.panel);
  painter.drawEllipse(knob, kKnobRadius - 1, kKnobRadius - 1);
}

void Slider::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return;
  setSliderDown(true);
  // Taking hold of the knob, even off its centre, changes nothing.
  const int offset = qRound(event->position().x()) - pointAt(fraction()).x();
  const bool onKnob = std::abs(offset) <= kKnobRadius;
  grabOffset_ = onKnob ? offset : 0;
  if (!onKnob) mouseMoveEvent(event);
}

void Slider::mouseMoveEvent(QMouseEvent* event) {
  if (!isSliderDown()) return;
  const int along = qRound(event->position().x()) - grabOffset_ - kKnobRadius;
  setValue(QStyle::sliderValueFromPosition(0, kSliderSteps, along, width() - 2 * kKnobRadius));
}

void Slider::mouseReleaseEvent(QMouseEvent*) {
  setSliderDown(false);
  update();
}

void Slider::wheelEvent(QWheelEvent* event) {
  event->ignore();
}

}  // namespace sluice::ui
