#include "admin/calls.hpp"

#include <fmt/format.h>

#include "admin/bodies.hpp"
#include "admin/target.hpp"
#include "base/instant.hpp"
#include "json/described.hpp"
#include "json/text.hpp"
#include "sim/what_if/suggest.hpp"

namespace sluice::admin {

namespace {

Request getOf(std::string path, Parameters parameters = {}) {
  return {.target = withQuery(std::move(path), parameters)};
}

std::string unlessZero(std::int64_t number) {
  return number == 0 ? "" : std::to_string(number);
}

std::string ifSet(bool flag) {
  return flag ? "true" : "";
}

std::string keyPath(std::string_view tenant, std::string_view name) {
  return fmt::format("/v1/tenants/{}/keys/{}", percentEncoded(tenant), percentEncoded(name));
}

Request requestFor(const control::Patch& action) {
  return {.method = "PATCH", .target = "/v1/policy", .body = toJsonText(action.patch)};
}

Request requestFor(const control::Replace& action) {
  return {.method = "PUT",
          .target = withQuery("/v1/policy", {{"keep_keys", ifSet(action.keepLiveKeys)}}),
          .body = toJsonText(action.policy)};
}

Request requestFor(const control::Undo& action) {
  return {.method = "POST",
          .target = withQuery("/v1/undo", {{"revision", unlessZero(action.revision)}})};
}

Request requestFor(const control::MakeKey& action) {
  const std::string priority(action.priority ? nameOf(*action.priority) : "");
  return {.method = "POST",
          .target = withQuery(keyPath(action.tenant, action.name), {{"priority", priority}})};
}

Request requestFor(const control::RevokeKey& action) {
  return {.method = "DELETE", .target = keyPath(action.tenant, action.name)};
}

Request requestOf(const control::Command& command) {
  return std::visit([](const auto& action) { return requestFor(action); }, command.action);
}

control::Result readResult(const Response& response) {
  // Only a command that was looked at has a revision to tell of.
  if (response.etag.empty()) successfulBody(response);
  return fromJson<control::Result>(response.body);
}

PolicyAt readPolicy(const Response& response) {
  auto tree = readBody<Tree>(response);
  const auto revision = revisionIn(response.etag);
  if (!revision) throw Error("the policy came with no revision in its ETag");
  return {*revision, std::move(tree)};
}

}  // namespace

telemetry::Snapshot readSnapshot(std::string_view json) {
  return fromJson<telemetry::Snapshot>(json);
}

namespace calls {

Call<telemetry::Snapshot> status() {
  return {getOf("/v1/status"), readBody<telemetry::Snapshot>};
}

Call<telemetry::TenantDetail> tenant(std::string_view name) {
  return {getOf("/v1/tenants/" + percentEncoded(name)), readBody<telemetry::TenantDetail>};
}

Call<telemetry::Series> series(telemetry::Range range, std::string_view tenant) {
  return {
      getOf("/v1/series", {{"range", std::string(nameOf(range))}, {"tenant", std::string(tenant)}}),
      readBody<telemetry::Series>};
}

Call<std::vector<telemetry::DecisionRecord>> decisions(std::string_view filter, std::size_t limit) {
  return {
      getOf("/v1/decisions", {{"filter", std::string(filter)}, {"limit", std::to_string(limit)}}),
      [](const Response& response) { return readBody<DecisionList>(response).decisions; }};
}

Call<PolicyAt> policy() {
  return {getOf("/v1/policy"), readPolicy};
}

Call<control::Result> command(const control::Command& command) {
  Request request = requestOf(command);
  request.target = withQuery(request.target, {{"actor", command.actor}, {"note", command.note}});
  if (command.ifMatch) request.ifMatch = etagOf(*command.ifMatch);
  return {std::move(request), readResult};
}

Call<std::vector<control::Revision>> revisions(std::size_t limit, std::int64_t upTo) {
  return {getOf("/v1/revisions", {{"limit", std::to_string(limit)}, {"up_to", unlessZero(upTo)}}),
          [](const Response& response) { return readBody<RevisionList>(response).revisions; }};
}

Call<std::vector<telemetry::UsageRow>> usage(const UsageQuery& query) {
  const auto instant = [](std::optional<Time> time) { return time ? formatInstant(*time) : ""; };
  return {getOf("/v1/usage", {{"by", std::string(nameOf(query.by))},
                              {"from", instant(query.from)},
                              {"to", instant(query.to)},
                              {"tenant", query.tenant},
                              {"per_model", ifSet(query.perModel)}}),
          [](const Response& response) { return readBody<UsageList>(response).usage; }};
}

Call<sim::Preview> preview(const control::Command& draft) {
  const auto* whole = std::get_if<control::Replace>(&draft.action);
  const auto target =
      withQuery("/v1/preview", {{"replace", ifSet(whole != nullptr)},
                                {"keep_keys", ifSet(whole != nullptr && whole->keepLiveKeys)}});
  return {{.method = "POST", .target = target, .body = requestOf(draft).body},
          readBody<sim::Preview>};
}

Call<sim::Suggestion> suggest(const sim::SuggestQuery& query, const Tree& draft) {
  const auto target = withQuery(
      "/v1/suggest",
      {{"tenant", query.tenant}, {"limit", query.limit}, {"share", fmt::to_string(query.share)}});
  return {{.method = "POST", .target = target, .body = toJsonText(draft)},
          readBody<sim::Suggestion>};
}

Call<std::string> asCsv(Request request) {
  request.target = withQuery(request.target, {{"format", "csv"}});
  return {std::move(request), [](const Response& response) { return successfulBody(response); }};
}

}  // namespace calls

}  // namespace sluice::admin
