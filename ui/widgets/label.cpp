#include "ui/widgets/label.hpp"

#include <QHelpEvent>
#include <QPainter>
#include <QTextLayout>
#include <QToolTip>

namespace sluice::ui {

Label::Label(const Text& text, Type type, Tone tone) : type_(type), tone_(tone) {
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  setText(text);
  connect(&Theme::instance(), &Theme::changed, this, &QWidget::updateGeometry);
}

void Label::setText(const Text& text) {
  if (text == text_) return;
  // A new size lays the whole page out again, so it is asked for only when it is needed.
  const auto extent = [this] { return wraps_ ? flow(width(), nullptr) : textWidth(text_, type_); };
  const int before = extent();
  text_ = text;
  setAccessibleName(text_.plain());
  if (extent() != before || !isVisible()) updateGeometry();
  update();
}

void Label::setTone(Tone tone) {
  if (std::exchange(tone_, tone) != tone) update();
}

Label* Label::wrapped() {
  wraps_ = true;
  QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Preferred);
  policy.setHeightForWidth(true);
  setSizePolicy(policy);
  return this;
}

Label* Label::aligned(Qt::Alignment align) {
  align_ = align;
  return this;
}

int Label::lineHeight() const {
  return qRound(typeface(type_).pixelSize() * 1.4);
}

QSize Label::sizeHint() const {
  const int natural = textWidth(text_, type_);
  return {wraps_ ? std::min(natural + 1, scaled(460)) : natural, lineHeight()};
}

QSize Label::minimumSizeHint() const {
  return {0, lineHeight()};
}

int Label::heightForWidth(int width) const {
  return wraps_ ? flow(width, nullptr) : -1;
}

int Label::flow(int width, QPainter* painter) const {
  QList<QTextLayout::FormatRange> formats;
  int start = 0;
  for (const Span& span : text_.spans) {
    QTextCharFormat format;
    format.setFont(typeface(span.type.value_or(type_), span.strong));
    format.setForeground(colorOf(span.tone.value_or(tone_)));
    const int length = static_cast<int>(span.text.size());
    formats.append({start, length, format});
    start += length;
  }
  QTextLayout lines(oneLine(text_.plain()), typeface(type_));
  QTextOption option(align_);
  option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  option.setTextDirection(Qt::LeftToRight);
  lines.setTextOption(option);
  lines.setFormats(formats);
  const qreal baseline = qRound((lineHeight() + QFontMetricsF(lines.font()).capHeight()) / 2);
  int top = 0;
  lines.beginLayout();
  for (QTextLine line = lines.createLine(); line.isValid(); line = lines.createLine()) {
    line.setLineWidth(width);
    line.setPosition({0, top + baseline - line.ascent()});
    top += lineHeight();
  }
  lines.endLayout();
  if (painter) lines.draw(painter, QPointF(0, std::max(0, (height() - top) / 2)));
  return top;
}

bool Label::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip && toolTip().isEmpty() && !wraps_ &&
      sizeHint().width() > width()) {
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainTip(text()), this);
    return true;
  }
  return QWidget::event(event);
}

void Label::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  if (wraps_) {
    flow(width(), &painter);
  } else {
    paintText(painter, rect(), text_, type_, tone_, align_);
  }
}

Label* heading(const QString& text) {
  return new Label(text, Type::Heading);
}

Label* footnote(const Text& text) {
  return (new Label(text, Type::Small, Tone::Muted))->wrapped();
}

}  // namespace sluice::ui
