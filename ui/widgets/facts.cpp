#include "ui/widgets/facts.hpp"

#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {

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
