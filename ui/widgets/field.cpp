#include "ui/widgets/field.hpp"

#include <QKeyEvent>
#include <QPainter>
#include <QStyle>
#include <QStyledItemDelegate>

#include "ui/widgets/card.hpp"

namespace sluice::ui {
namespace {

constexpr int kSliderSteps = 1000;
constexpr int kKnobRadius = 7;

}  // namespace

Field::Field(const QString& name, const QString& placeholder) {
  setAccessibleName(name);
  setPlaceholderText(placeholder);
  connect(this, &QLineEdit::textEdited, this, [this] { setState(State::Normal); });
  connect(this, &QLineEdit::editingFinished, this, [this] {
    if (!isModified()) return;
    setModified(false);
    Q_EMIT committed(text());
  });
}

void Field::setValue(const QString& value, bool changed) {
  value_ = value;
  if (isModified() || state_ == State::Invalid) return;
  if (text() != value) setText(value);
  setState(changed ? State::Changed : State::Normal);
}

void Field::setInvalid(const QString& cause) {
  setState(State::Invalid);
  setToolTip(plainTip(cause));
  setAccessibleDescription(cause);
}

void Field::setState(State state) {
  if (state == state_) return;
  if (std::exchange(state_, state) == State::Invalid) {
    setToolTip({});
    setAccessibleDescription({});
  }
  setProperty("state", state == State::Changed   ? "changed"
                       : state == State::Invalid ? "invalid"
                                                 : "");
  style()->unpolish(this);
  style()->polish(this);
  update();
}

Field* Field::fitted() {
  fitted_ = true;
  setAlignment(Qt::AlignCenter);
  setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  connect(this, &QLineEdit::textChanged, this, &QWidget::updateGeometry);
  return this;
}

Field* Field::onWindow() {
  setProperty("onWindow", true);
  return this;
}

QSize Field::sizeHint() const {
  const int across = fitted_ ? std::clamp(textWidth(text()) + 24, 44, scaled(170)) : scaled(150);
  return {across, scaled(28)};
}

bool Field::event(QEvent* event) {
  // With no typing to take back, Undo is the window's.
  if (event->type() == QEvent::ShortcutOverride && !isModified() &&
      static_cast<QKeyEvent*>(event)->matches(QKeySequence::Undo)) {
    return false;
  }
  return QLineEdit::event(event);
}

void Field::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Escape) return QLineEdit::keyPressEvent(event);
  setState(State::Normal);
  setText(value_);
  clearFocus();
  event->ignore();  // so that a dialog round it closes too
}

SearchField::SearchField(const QString& placeholder) : Field(placeholder, placeholder) {
  setTextMargins(22, 0, 0, 0);
}

void SearchField::paintEvent(QPaintEvent* event) {
  Field::paintEvent(event);
  QPainter painter(this);
  paintIcon(painter, QRect(9, (height() - 16) / 2, 16, 16), Icon::Search, colors().muted);
}

ComboBox::ComboBox(const QString& name, const QStringList& options) {
  setAccessibleName(name);
  setFocusPolicy(Qt::TabFocus);
  setSizeAdjustPolicy(AdjustToContents);
  // The default delegate takes no style sheet.
  setItemDelegate(new QStyledItemDelegate(this));
  addItems(options);
}

void ComboBox::wheelEvent(QWheelEvent* event) {
  event->ignore();
}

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
