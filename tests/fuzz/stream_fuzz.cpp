#include "fuzz.hpp"
#include "llm/stream_meter.hpp"
#include "llm/usage.hpp"

namespace sluice {
namespace {

struct Metering {
  std::string passed;
  std::optional<Usage> usage;
  Usage seen;
  llm::StreamMeter::State state;

  bool operator==(const Metering&) const = default;
};

Metering meterInParts(Endpoint endpoint, std::string_view stream, std::size_t partSize) {
  llm::StreamMeter meter(endpoint, TokenizerKind::O200kBase, endpoint == Endpoint::Chat);
  std::string passed;
  std::string scratch;
  for (std::size_t at = 0; at < stream.size(); at += partSize)
    passed += meter.feed(stream.substr(at, partSize), scratch);
  passed += meter.finish(scratch);
  return {passed, meter.usage(), meter.seen(), meter.state()};
}

void checkUsage(const Usage& usage) {
  require(usage.output >= 0 && usage.cachedInput >= 0 && usage.cacheWrite >= 0 &&
              usage.input >= usage.cachedInput + usage.cacheWrite,
          "the input includes its cached parts, and nothing is negative");
}

}  // namespace

void fuzz(std::string_view input) {
  using enum Endpoint;
  for (const Endpoint endpoint : {Chat, Responses, Messages}) {
    const Metering whole = meterInParts(endpoint, input, input.size());
    require(whole == meterInParts(endpoint, input, 1 + input.size() % 97), "cuts change nothing");
    checkUsage(whole.seen);
    checkUsage(llm::replyUsage(endpoint, input).value_or(Usage{}));
  }
}

}  // namespace sluice
