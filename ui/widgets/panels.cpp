#include "ui/widgets/panels.hpp"

namespace sluice::ui {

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

QLayout* labelled(const QString& name, QWidget* input, const QString& help) {
  QVBoxLayout* lines = column({new Label(strong(name), Type::Small), input}, 4);
  if (!help.isEmpty()) lines->addWidget(footnote(help));
  return lines;
}

Facts::Facts() {
  setLayout(column({}, 5));
}

void Facts::set(std::vector<Fact> facts) {
  std::erase_if(facts, [](const Fact& fact) { return fact.value.isEmpty(); });
  if (facts == facts_) return;
  facts_ = std::move(facts);
  clearLayout(layout());
  for (const Fact& fact : facts_) {
    auto* name = new Label(note(fact.name), Type::Small);
    name->setFixedWidth(scaled(96));
    auto* value = (new Label(fact.value, Type::Small))->aligned(Qt::AlignRight);
    value->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    static_cast<QBoxLayout*>(layout())->addLayout(row({name, {value, 1}}));
  }
}

}  // namespace sluice::ui
