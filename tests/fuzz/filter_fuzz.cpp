#include "fuzz.hpp"
#include "telemetry/filter.hpp"

void sluice::fuzz(std::string_view input) {
  using telemetry::DecisionFilter;
  telemetry::Evidence evidence{.settlement = Settlement{.status = 200}};
  evidence.decision.request.user = input;
  unlessRefused([&] { return DecisionFilter(input).matches(evidence, {}); });

  const std::string term = DecisionFilter::term("user", input);
  if (term.size() > DecisionFilter::kMaxLength) return;
  const DecisionFilter exactly(term);
  require(exactly.matches(evidence, {}), "a value's own term matches it");
  evidence.decision.request.user += 'x';
  require(!exactly.matches(evidence, {}), "a value's own term matches nothing else");
}
