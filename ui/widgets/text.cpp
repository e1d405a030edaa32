#include "ui/widgets/text.hpp"

#include <QFontMetricsF>
#include <QPainter>
#include <cmath>

namespace sluice::ui {
namespace {

QFont fontOf(const Span& span, Type type) {
  return typeface(span.type.value_or(type), span.strong);
}

bool changesDirection(char16_t c) {
  return (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

QString Text::plain() const {
  QString all;
  for (const Span& span : spans) all += span.text;
  return all;
}

Text& Text::operator+=(const Text& more) {
  spans.insert(spans.end(), more.spans.begin(), more.spans.end());
  return *this;
}

Text strong(const QString& text, std::optional<Tone> tone) {
  return Text(Span{text, tone, true});
}

Text toned(Tone tone, const QString& text) {
  return Text(Span{text, tone});
}

Text muted(const QString& text) {
  return toned(Tone::Muted, text);
}

Text note(const QString& text) {
  return Text(Span{text, Tone::Muted, false, Type::Small});
}

QString oneLine(QString text) {
  for (qsizetype i = 0; i < text.size(); ++i) {
    const char16_t c = text.at(i).unicode();
    if (c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029) {
      text[i] = u'↵';
    } else if (text.at(i).category() == QChar::Other_Control || changesDirection(c)) {
      text[i] = QChar::ReplacementCharacter;
    }
  }
  return text;
}

QString plainTip(const QString& text) {
  if (text.isEmpty()) return {};
  const char* spacing = text.size() > 60 ? "pre-wrap" : "pre";
  return QString("<p style='white-space:%1'>%2</p>").arg(spacing, text.toHtmlEscaped());
}

int textWidth(const Text& text, Type type) {
  qreal width = 0;
  for (const Span& span : text.spans) {
    width += QFontMetricsF(fontOf(span, type)).horizontalAdvance(oneLine(span.text));
  }
  return static_cast<int>(std::ceil(width));
}

void paintText(QPainter& painter, const QRectF& box, const Text& text, Type type, Tone tone,
               Qt::Alignment align) {
  qreal x = box.left();
  if (align & (Qt::AlignRight | Qt::AlignHCenter)) {
    const qreal spare = std::max(0.0, box.width() - textWidth(text, type));
    x += align & Qt::AlignRight ? spare : std::floor(spare / 2);
  }
  const qreal baseline =
      std::round(box.center().y() + QFontMetricsF(typeface(type)).capHeight() / 2);
  for (const Span& span : text.spans) {
    painter.setFont(fontOf(span, type));
    painter.setPen(colorOf(span.tone.value_or(tone)));
    const QFontMetricsF metrics(painter.font());
    const QString line = oneLine(span.text);
    const qreal width = metrics.horizontalAdvance(line);
    if (x + width > box.right() + 1) {
      painter.drawText(QPointF(x, baseline),
                       metrics.elidedText(line, Qt::ElideRight, box.right() - x));
      return;
    }
    painter.drawText(QPointF(x, baseline), line);
    x += width;
  }
}

}  // namespace sluice::ui
