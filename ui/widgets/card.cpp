#include "ui/widgets/card.hpp"

#include <QPaintEvent>
#include <QPainter>

#include "ui/theme/box.hpp"
#include "ui/theme/theme.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {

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

Card* tableCard(QWidget* table, QLayout* head) {
  QVBoxLayout* content = column({{table, 1}}, 0);
  if (head) {
    auto* strip = row({{head, 1}});
    strip->addStrut(scaled(28));
    content->insertLayout(0, padded(strip, {12, 8, 10, 0}));
  }
  // A chosen last row would otherwise cover the rounded corners.
  content->addSpacing(6);
  return new Card(content, Card::Kind::Panel, 0);
}

}  // namespace sluice::ui
