// The calls that read and change the policy. They run on the control loop, one at a time.

#include <fmt/format.h>

#include "admin/routes.hpp"
#include "base/utf8.hpp"
#include "control/control.hpp"
#include "json/described.hpp"
#include "json/text.hpp"
#include "policy/document.hpp"
#include "policy/toml_text.hpp"

namespace sluice::admin::routes {

namespace {

constexpr std::int64_t kMostRevisions = 1000;
constexpr std::size_t kLongestNote = 1000;
constexpr auto kLastRevision = std::numeric_limits<std::int64_t>::max();

std::string noteIn(const Target& target, std::string_view name) {
  const std::string text = target.text(name);
  if (text.size() > kLongestNote) {
    throw Error(fmt::format("{} may have at most {} bytes", name, kLongestNote));
  }
  return validUtf8(text);
}

/// A name is only what the caller says it is, so the address goes with it.
std::string actorOf(const Target& target, const Caller& caller) {
  std::string name = noteIn(target, "actor");
  if (name.empty()) name = "admin";
  return caller.address.empty() ? name : fmt::format("{} ({})", name, caller.address);
}

std::optional<std::int64_t> expectedRevision(const Request& request) {
  if (request.ifMatch.empty() || request.ifMatch == "*") return std::nullopt;
  if (const auto revision = revisionIn(request.ifMatch)) return revision;
  throw Error("If-Match must be the policy's ETag, such as \"42\"");
}

void execute(const Services& services, const Target& target, const Exchange& exchange,
             decltype(control::Command::action) action) {
  const auto command = std::make_shared<const control::Command>(
      control::Command{.action = std::move(action),
                       .actor = actorOf(target, exchange.caller()),
                       .note = noteIn(target, "note"),
                       .ifMatch = expectedRevision(exchange.request())});
  // A revision's time is the Engine's, which in a scenario only the home loop can tell.
  exchange.then(services.monitor.driver().home(), kUnavailable, [=, &services] {
    exchange.then(services.controlLoop, kUnavailable, [=, &services, now = services.monitor.now()] {
      exchange.answer(responseTo(services.control.execute(*command, now)));
    });
  });
}

}  // namespace

Tree treeIn(const Request& request) {
  if (request.body.find_first_not_of(" \t\r\n") == std::string::npos) {
    throw Error("the body is empty; it must be a JSON object or TOML");
  }
  return Document(request.body, "body").tree();
}

Response responseTo(const control::Result& result) {
  Tree body = parseJson(toJson(result)).as_object();
  if (!result.ok()) body["error"] = {{"message", result.message}};
  return {.status = static_cast<int>(control::httpStatusOf(result.status)),
          .etag = etagOf(result.revision),
          .body = toJsonText(body)};
}

void policy(const Services& services, const Target& target, const Exchange& exchange) {
  const bool toml = target.indexAmong("format", {"json", "toml"}) == 1U;
  exchange.then(services.controlLoop, kUnavailable, [=, &services] {
    const control::Current& current = *services.control.current();
    exchange.answer({.contentType = toml ? "application/toml" : "application/json",
                     .etag = etagOf(current.revision),
                     .body = toml ? toToml(current.tree) : toJsonText(current.tree)});
  });
}

void revisions(const Services& services, const Target& target, const Exchange& exchange) {
  const auto limit = target.integer("limit", 1, kMostRevisions).value_or(100);
  const auto upTo = target.integer("up_to", 1, kLastRevision).value_or(kLastRevision);
  exchange.then(services.controlLoop, kUnavailable, [=, &services] {
    exchange.answerJson(
        RevisionList{services.control.revisions(static_cast<std::size_t>(limit), upTo)});
  });
}

void replacePolicy(const Services& services, const Target& target, const Exchange& exchange) {
  execute(services, target, exchange,
          control::Replace{treeIn(exchange.request()), target.flag("keep_keys")});
}

void patchPolicy(const Services& services, const Target& target, const Exchange& exchange) {
  execute(services, target, exchange, control::Patch{treeIn(exchange.request())});
}

void undo(const Services& services, const Target& target, const Exchange& exchange) {
  execute(services, target, exchange,
          control::Undo{target.integer("revision", 1, kLastRevision).value_or(0)});
}

void makeKey(const Services& services, const Target& target, const Exchange& exchange) {
  execute(
      services, target, exchange,
      control::MakeKey{target.segment(2), target.segment(4), target.choice<Priority>("priority")});
}

void revokeKey(const Services& services, const Target& target, const Exchange& exchange) {
  execute(services, target, exchange, control::RevokeKey{target.segment(2), target.segment(4)});
}

}  // namespace sluice::admin::routes
