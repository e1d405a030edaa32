#pragma once

// Styled text that is never markup, so that a client's `<b>x</b>` stays those eight characters.

#include <QString>
#include <optional>
#include <string_view>
#include <vector>

#include "ui/theme/theme.hpp"

class QPainter;
class QRectF;

namespace sluice::ui {

struct Span {
  QString text;
  std::optional<Tone> tone;  ///< left out: the label's or the cell's
  bool strong = false;
  std::optional<Type> type;

  bool operator==(const Span&) const = default;
};

/// Built by adding: `strong(name) + " had " + toned(Tone::No, share)`.
struct Text {
  Text() = default;
  Text(const QString& text) : spans{{text}} {}
  Text(const char* text) : Text(QString::fromUtf8(text)) {}
  explicit Text(Span span) : spans{std::move(span)} {}

  QString plain() const;
  bool isEmpty() const { return plain().isEmpty(); }
  Text& operator+=(const Text& more);
  friend Text operator+(Text text, const Text& more) { return text += more; }
  bool operator==(const Text&) const = default;

  std::vector<Span> spans;
};

Text strong(const QString& text, std::optional<Tone> tone = {});
Text toned(Tone tone, const QString& text);
Text muted(const QString& text);
Text note(const QString& text);  ///< small and muted

inline QString qs(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// With a visible sign in place of each line break, control and change of direction.
QString oneLine(QString text);

/// Qt takes a tooltip for markup: pass every one that may hold a name through this.
QString plainTip(const QString& text);

/// The width of `text` on one line.
int textWidth(const Text& text, Type type = Type::Body);

/// Paints one line, centred vertically and cut with an ellipsis where it does not fit.
void paintText(QPainter& painter, const QRectF& box, const Text& text, Type type = Type::Body,
               Tone tone = Tone::Text, Qt::Alignment align = Qt::AlignLeft);

}  // namespace sluice::ui
