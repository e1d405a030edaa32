#pragma once

// The admin API from a client's side: each function makes a request and knows how to read its
// reply. The console's two links and the command line differ only in how they carry it.

#include "admin/message.hpp"
#include "control/command.hpp"
#include "control/revision.hpp"
#include "sim/what_if/preview.hpp"
#include "sim/what_if/suggest.hpp"
#include "storage/usage_query.hpp"
#include "telemetry/detail.hpp"
#include "telemetry/record.hpp"
#include "telemetry/series.hpp"
#include "telemetry/usage.hpp"

namespace sluice::admin {

template <class T>
struct Call {
  Request request;
  /// Throws an Error with the gateway's own words if the call failed.
  T (*read)(const Response& response) = nullptr;
};

/// Server-sent events, over HTTP only. Each `data:` line is a whole snapshot for `readSnapshot`;
/// one comes at once, then at least every second, and straight after a policy change.
inline constexpr std::string_view kEventsPath = "/v1/events";
telemetry::Snapshot readSnapshot(std::string_view json);

struct PolicyAt {
  std::int64_t revision = 0;
  Tree tree;
};

using storage::Grain;
using storage::UsageQuery;

namespace calls {

Call<telemetry::Snapshot> status();
Call<telemetry::TenantDetail> tenant(std::string_view name);

/// Of all traffic if `tenant` is empty. It gains a point each `stepOf(range)`.
Call<telemetry::Series> series(telemetry::Range range, std::string_view tenant = {});

/// Newest first. `filter` is a telemetry::DecisionFilter's text.
Call<std::vector<telemetry::DecisionRecord>> decisions(std::string_view filter,
                                                       std::size_t limit = 200);

Call<PolicyAt> policy();

/// Edits, undo and keys. A command that is turned down is a Result too, not an Error.
Call<control::Result> command(const control::Command& command);

/// Newest first; `upTo` 0 means the latest.
Call<std::vector<control::Revision>> revisions(std::size_t limit = 100, std::int64_t upTo = 0);

/// By time, then tenant, then model.
Call<std::vector<telemetry::UsageRow>> usage(const UsageQuery& query);

/// Replays recent arrivals under the current policy and under what `draft` would make of it, which
/// is a Patch or a Replace. A newer preview from the same address cancels this one, with a 409.
Call<sim::Preview> preview(const control::Command& draft);

/// For a limit of the current policy with the merge patch `draft` applied. Cancelled likewise.
Call<sim::Suggestion> suggest(const sim::SuggestQuery& query, const Tree& draft = {});

/// The same call, for the body as CSV: `decisions` and `usage` have one.
Call<std::string> asCsv(Request request);

}  // namespace calls

}  // namespace sluice::admin
