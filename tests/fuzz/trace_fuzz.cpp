#include <algorithm>

#include "fuzz.hpp"
#include "sim/trace/trace.hpp"

void sluice::fuzz(std::string_view input) {
  const auto trace = unlessRefused([&] { return sim::parseTrace(std::string(input), "trace"); });
  if (!trace) return;
  require(!trace->arrivals.empty() && trace->arrivals.front().at == Duration::zero(),
          "a trace starts at zero");
  require(std::ranges::is_sorted(trace->arrivals, {}, &sim::Scripted::at), "arrivals are in order");
  for (const sim::Scripted& arrival : trace->arrivals) {
    require(arrival.input.value_or(0) >= 0 && arrival.output.value_or(0) >= 0,
            "no size is negative");
  }
}
