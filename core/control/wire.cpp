// The JSON forms of revisions, results and the state.

#include <boost/describe/class.hpp>
#include <fmt/format.h>

#include "control/command.hpp"
#include "control/revision.hpp"
#include "control/state.hpp"
#include "telemetry/json.hpp"

namespace sluice {

BOOST_DESCRIBE_STRUCT(Problem, (), (path, message))

namespace control {

BOOST_DESCRIBE_STRUCT(Revision, (), (number, time, actor, note, patch, inverse, undoes))
BOOST_DESCRIBE_STRUCT(Result, (), (status, revision, message, problems, notices, key))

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

std::string encode(const Revision& revision) {
  return telemetry::toJson(revision);
}

Revision decodeRevision(std::string_view text) {
  return telemetry::fromJson<Revision>(text);
}

std::string encode(const Result& result) {
  return telemetry::toJson(result);
}

Result decodeResult(std::string_view text) {
  return telemetry::fromJson<Result>(text);
}

std::string encode(const State& state) {
  const auto list = [](const Hashes& set) { return std::vector(set.begin(), set.end()); };
  return telemetry::toJson(StoredState{kStateFormat, state.revision, state.policy, state.file,
                                       state.seenFiles, list(state.keys.madeLive),
                                       list(state.keys.retired), list(state.keys.revoked)});
}

State decodeState(std::string_view text) {
  auto stored = telemetry::fromJson<StoredState>(text);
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

Tree toJson(const Revision& revision) {
  return std::move(telemetry::parseJson(encode(revision)).as_object());
}

Revision revisionFromJson(const boost::json::value& json) {
  return decodeRevision(telemetry::toJson(json));
}

Tree toJson(const Result& result) {
  return std::move(telemetry::parseJson(encode(result)).as_object());
}

Result resultFromJson(const boost::json::value& json) {
  return decodeResult(telemetry::toJson(json));
}

}  // namespace control
}  // namespace sluice
