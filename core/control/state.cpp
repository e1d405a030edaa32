#include "control/state.hpp"

#include <boost/describe/class.hpp>
#include <fmt/format.h>

#include "json/described.hpp"

namespace sluice::control {
namespace {

constexpr std::int64_t kStateFormat = 1;

struct StoredState {
  std::int64_t format = 0;
  std::int64_t revision = 0;
  Tree policy;
  Tree file;
  std::vector<std::string> seenFiles;
  std::vector<std::string> liveKeys;
  std::vector<std::string> retiredKeys;
  std::vector<std::string> revokedKeys;
};
BOOST_DESCRIBE_STRUCT(StoredState, (),
                      (format, revision, policy, file, seenFiles, liveKeys, retiredKeys,
                       revokedKeys))

}  // namespace

std::string encode(const State& state) {
  const auto list = [](const Hashes& set) { return std::vector(set.begin(), set.end()); };
  return toJson(StoredState{kStateFormat, state.revision, state.policy, state.file, state.seenFiles,
                            list(state.keys.madeLive), list(state.keys.retired),
                            list(state.keys.revoked)});
}

State decodeState(std::string_view text) {
  auto stored = fromJson<StoredState>(text);
  if (stored.format != kStateFormat) {
    throw Error(fmt::format("the stored policy has format {}, and this release of Sluice reads {}",
                            stored.format, kStateFormat));
  }
  const auto set = [](const auto& list) { return Hashes(list.begin(), list.end()); };
  return {stored.revision,
          std::move(stored.policy),
          std::move(stored.file),
          std::move(stored.seenFiles),
          {set(stored.liveKeys), set(stored.retiredKeys), set(stored.revokedKeys)}};
}

}  // namespace sluice::control
