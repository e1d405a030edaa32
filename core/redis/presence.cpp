#include "redis/presence.hpp"

#include "json/described.hpp"

namespace sluice::embedded {
std::string_view presenceLua();
}

namespace sluice::redis {
namespace {

/// How long a replica that has gone silent stays in view.
constexpr std::chrono::milliseconds kReportLife = 1min;
constexpr Duration kReportPatience = 2s;

Reply postReport(BlockingClient& client, std::string_view name, std::string_view report) {
  static const Script script(embedded::presenceLua());
  return client.run({&script,
                     client.target().key("replicas"),
                     {name, report, std::to_string(kReportLife.count())}},
                    kReportPatience);
}

}  // namespace

std::vector<telemetry::PeerReport> exchangeReports(BlockingClient& client,
                                                   const telemetry::PeerReport& own) {
  const Reply reply = postReport(client, own.name, toJson(own, JsonStyle::Sparse));
  const Time now = realNow();
  std::vector<telemetry::PeerReport> others;
  for (const Reply& other : reply.items) {
    try {
      auto report = fromJson<telemetry::PeerReport>(other.items.at(1).text);
      report.moveTo(now - Duration(other.items.at(0).integer));
      others.push_back(std::move(report));
    } catch (const Error&) {
      continue;  // from a release that this one cannot read
    }
  }
  return others;
}

void withdrawReport(BlockingClient& client, std::string_view name) {
  postReport(client, name, {});
}

}  // namespace sluice::redis
