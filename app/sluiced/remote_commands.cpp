#include "sluiced/remote_commands.hpp"

#include <fmt/format.h>

#include "admin/bodies.hpp"
#include "admin/calls.hpp"
#include "admin/target.hpp"
#include "base/chars.hpp"
#include "base/environment.hpp"
#include "base/file.hpp"
#include "base/instant.hpp"
#include "base/utf8.hpp"
#include "json/text.hpp"
#include "net/http_client.hpp"
#include "policy/changes.hpp"
#include "policy/toml_text.hpp"
#include "sim/scenario/scenario.hpp"
#include "sluiced/status_report.hpp"

namespace sluice::app {

namespace {

namespace calls = admin::calls;

constexpr Duration kCallLimit = 60s;

std::string tokenFor(const Remote& remote) {
  if (!remote.tokenFile.empty()) return std::string(chars::trim(readFile(remote.tokenFile)));
  for (const char* name : {"SLUICE_ADMIN_TOKEN", "SLUICE_VIEWER_TOKEN"}) {
    if (auto token = environmentVariable(name); !token.empty()) return token;
  }
  throw Error(
      "no token: set SLUICE_ADMIN_TOKEN, or give --token-file the admin-token file that the "
      "gateway named when it started");
}

admin::Response carry(const Remote& remote, const admin::Request& request) {
  const bool hasScheme = remote.url.find("://") != std::string::npos;
  const UpstreamUrl url = parseUpstreamUrl(hasScheme ? remote.url : "http://" + remote.url);
  if (!url.tls && !url.address.isLoopback() && !remote.allowHttp) {
    throw Error(
        fmt::format("the token would go to {} in clear; use https, or --allow-http", url.text));
  }
  net::ClientRequest sent{.method = request.method, .target = request.target, .body = request.body};
  net::appendHeader(sent.headers, "authorization", "Bearer " + tokenFor(remote));
  if (!request.body.empty()) net::appendHeader(sent.headers, "content-type", "application/json");
  net::ClientOptions options;
  if (url.tls) options.tls = net::TlsContext::client(remote.caFile);

  net::HttpResponse reply = net::fetch(url, std::move(sent), kCallLimit, options);
  return {.status = reply.status,
          .etag = std::string(reply.headers.get("etag")),
          .body = std::move(reply.body)};
}

template <class T>
T ask(const Remote& remote, const admin::Call<T>& call) {
  return call.read(carry(remote, call.request));
}

control::Result change(const Remote& remote, decltype(control::Command::action) action) {
  auto result = ask(remote, calls::command({.action = std::move(action),
                                            .actor = environmentVariable("USER"),
                                            .note = remote.note}));
  for (const auto& notice : result.notices) fmt::print(stderr, "{}\n", notice);
  if (!result.ok()) throw Error(result.message);
  return result;
}

void printChanges(const std::vector<Change>& changes) {
  for (const Change& each : changes) fmt::print("  {}\n", printable(describe(each)));
}

void report(const Remote& remote, const control::Result& result) {
  if (result.status == control::Status::Unchanged) {
    return fmt::print("Nothing to change; revision {} stays in force.\n", result.revision);
  }
  fmt::print("Revision {} is in force.\n", result.revision);
  for (const auto& made : ask(remote, calls::revisions(1, result.revision)))
    printChanges(made.changes());
}

}  // namespace

void makeKey(const Remote& remote, const KeyOptions& options) {
  const auto result = change(
      remote, control::MakeKey{options.tenant, options.name, fromName<Priority>(options.priority)});
  fmt::print(stderr, "This is the only time that the key is shown.\n");
  fmt::print("{}\n", result.key);
}

void revokeKey(const Remote& remote, const KeyOptions& options) {
  report(remote, change(remote, control::RevokeKey{options.tenant, options.name}));
}

void getPolicy(const Remote& remote, bool json) {
  const Tree tree = ask(remote, calls::policy()).tree;
  fmt::print("{}", json ? toJsonText(tree, JsonLayout::Indented) + '\n' : toToml(tree));
}

void applyPolicy(const Remote& remote, const std::filesystem::path& file, bool dryRun) {
  const control::Replace replace{sim::loadConfig(file).tree,
                                 /*keepLiveKeys=*/true};
  if (!dryRun) return report(remote, change(remote, replace));
  fmt::print("{}Nothing was applied.\n", toText(ask(remote, calls::preview({.action = replace}))));
}

void showHistory(const Remote& remote, std::size_t limit) {
  for (const auto& revision : ask(remote, calls::revisions(limit))) {
    fmt::print("r{}  {}  {}  {}\n", revision.number, formatInstant(revision.time),
               printable(revision.actor), printable(revision.note));
    printChanges(revision.changes());
  }
}

void undoRevision(const Remote& remote, std::int64_t revision) {
  report(remote, change(remote, control::Undo{revision}));
}

void showStatus(const Remote& remote, bool json) {
  if (json)
    return fmt::print("{}\n", admin::successfulBody(carry(remote, calls::status().request)));
  fmt::print("{}", statusReport(ask(remote, calls::status())));
}

void showUsage(const Remote& remote, const UsageOptions& options) {
  auto call = calls::usage({.by = fromName<admin::Grain>(options.by).value_or(admin::Grain::Day),
                            .tenant = options.tenant,
                            .perModel = options.perModel});
  // As they were typed: the gateway reads dates as well as instants.
  call.request.target =
      admin::withQuery(call.request.target, {{"from", options.from}, {"to", options.to}});
  fmt::print("{}", options.csv ? ask(remote, calls::asCsv(call.request))
                               : usageReport(ask(remote, call), options.perModel));
}

}  // namespace sluice::app
