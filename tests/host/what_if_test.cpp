#include <deque>
#include <random>

#include <fmt/format.h>

#include "base/environment.hpp"
#include "base/file.hpp"
#include "host/fixtures.hpp"
#include "host/launch.hpp"
#include "net/http_client.hpp"
#include "sim/trace/trace.hpp"

namespace sluice::test {

namespace {

using Arrivals = std::vector<sim::Scripted>;

/// Bursts of up to 40 requests of very different sizes, from 20 users.
Arrivals burstyArrivals(unsigned seed, Duration length, double perSecond) {
  std::mt19937 random(seed);
  std::exponential_distribution<double> gap(perSecond / 20);
  std::lognormal_distribution<double> size(4, 0.8);
  Arrivals arrivals;
  for (Duration at{}; at < length; at += fromSeconds(gap(random))) {
    for (auto left = 1 + random() % 40; left > 0; --left) {
      arrivals.push_back({.at = at + 2ms * left,
                          .input = 1 + static_cast<std::int64_t>(size(random)),
                          .maxOutput = static_cast<std::int64_t>(5 + random() % 60),
                          .user = fmt::format("user-{}", random() % 20)});
    }
  }
  return arrivals;
}

/// Sends each arrival to every gateway at the same instant, so that a busy machine delays them
/// alike, and returns the share that each refused.
std::vector<double> refusedShares(const Arrivals& arrivals,
                                  const std::vector<std::uint16_t>& ports) {
  net::Loop loop;
  std::deque<net::HttpClient> clients;
  for (const auto port : ports) {
    clients.emplace_back(loop, parseUpstreamUrl(fmt::format("http://127.0.0.1:{}", port)));
  }
  std::vector<double> shares(ports.size());
  std::size_t open = arrivals.size() * ports.size();
  std::size_t failed = 0;
  const auto send = [&](const sim::Scripted& arrival) {
    std::string prompt = "1";
    for (auto i = *arrival.input; i > 1; --i) prompt += ",1";
    const auto body = fmt::format(R"({{"model":"m","user":"{}","max_tokens":{},"prompt":[{}]}})",
                                  arrival.user, *arrival.maxOutput, prompt);
    for (std::size_t i = 0; i < clients.size(); ++i) {
      clients[i].fetch({"POST", "/v1/completions", "x-stainless-retry-count: 0\r\n", body},
                       kPatience, [&, i](const net::FetchResult& result) {
                         const int status = result.response.status;
                         if (status == 429) shares[i] += 1.0 / static_cast<double>(arrivals.size());
                         if (status != 429 && status != 200) ++failed;
                         if (--open == 0) loop.stop();
                       });
    }
  };
  const Time start = loop.now();
  for (const auto& arrival : arrivals) loop.at(start + arrival.at, [&] { send(arrival); });
  loop.run();
  REQUIRE(failed == 0);
  return shares;
}

/// One gateway runs `config` and is asked about `draft`; another really runs the draft.
/// Returns how far off the prediction was.
double predictionError(const Arrivals& arrivals, const std::string& config,
                       const std::string& draft) {
  const Daemon current(config);
  const Daemon changed(config);
  REQUIRE(changed.ask(calls::command(patchOf(draft))).ok());
  const auto real = refusedShares(arrivals, {current.port(), changed.port()});

  const auto preview = current.ask(calls::preview(patchOf(draft)));
  REQUIRE(preview.total);
  const double replayed = preview.total->current.refusedShare();
  const double predicted = preview.total->draft.refusedShare();
  const auto figures = fmt::format(
      "{} arrivals. Current policy: really {:.2f}% refused, replayed {:.2f}%. "
      "Draft: really {:.2f}%, predicted {:.2f}%.",
      arrivals.size(), 100 * real[0], 100 * replayed, 100 * real[1], 100 * predicted);
  INFO(figures);
  CHECK(std::abs(real[0] - real[1]) > 0.05);
  CHECK(replayed == Approx(real[0]).margin(0.01));
  return std::abs(predicted - real[1]);
}

/// A busy machine serves two processes at different paces, which moves a run by a point or two
/// either way. A fault in the preview would show in every run.
void checkPrediction(const Arrivals& arrivals, const std::string& config,
                     const std::string& draft) {
  constexpr double kAllowed = 0.02;
  double error = 1;
  for (int run = 0; run < 6 && error > kAllowed; ++run)
    error = predictionError(arrivals, config, draft);
  CHECK(error <= kAllowed);
}

std::string tokensPerSecond(int rate) {
  return fmt::format("tenants.acme.limits.tps = {{ tokens = '{}/s', burst = {} }}", rate, 2 * rate);
}

const std::string kBareGateway =
    "upstreams.main.url = 'mock'\ntenants.acme.anonymous = true\n"
    "tenants.acme.trust_user_id = true\n";

}  // namespace

TEST_CASE("a preview predicts the refusals of a changed rate") {
  checkPrediction(burstyArrivals(1, 3s, 300),
                  kBareGateway + "mock.instant = true\n" + tokensPerSecond(5000),
                  tokensPerSecond(9000));
}

TEST_CASE("a preview predicts the refusals of an overloaded queue") {
  checkPrediction(burstyArrivals(2, 4s, 250),
                  kBareGateway +
                      "mock = { token_time = '10ms', batch = 1000000 }\n"
                      "queue.max_wait = '1s'\nlimits.gpu.concurrency = 20",
                  "limits.gpu.concurrency = 40");
}

// It takes a minute: SLUICE_TRACE=FILE host_tests "[trace]" -s
TEST_CASE("a preview predicts the refusals of a recorded trace", "[.trace]") {
  constexpr int kSpeed = 60;
  const auto file = environmentVariable("SLUICE_TRACE");
  auto arrivals = sim::parseTrace(readFile(file), file).arrivals;
  for (auto& arrival : arrivals) {
    arrival.at /= kSpeed;
    arrival.maxOutput = arrival.output;
    arrival.user = fmt::format("user-{}", &arrival - arrivals.data());
  }
  checkPrediction(arrivals, kBareGateway + "mock.instant = true\n" + tokensPerSecond(200'000),
                  tokensPerSecond(400'000));
}

TEST_CASE("a suggestion for a shadow limit is the least that refuses under the share") {
  const Daemon daemon(kOpenGateway +
                      "limits.rpm = { requests = '5/min', mode = 'shadow', "
                      "algorithm = 'sliding-log' }");
  const auto suggest = calls::suggest({.tenant = "acme", .limit = "rpm"});
  CHECK_FALSE(daemon.ask(suggest).best);
  CHECK_FALSE(daemon.ask(calls::preview(patchOf("tenants.acme.weight = 2"))).message.empty());
  CHECK(daemon.carry(calls::suggest({.limit = "none"}).request).status == 404);

  const auto second = "tenants.acme.limits.rpm.requests = '5/s'";
  refusedShares(burstyArrivals(3, 2s, 200), {daemon.port()});
  const auto suggestion = daemon.ask(calls::suggest(
      {.tenant = "acme", .limit = "rpm", .share = 0.05}, Document(second, "").tree()));
  INFO(suggestion.message);
  REQUIRE(suggestion.best);
  CHECK(suggestion.best->amount > 5);
  CHECK(suggestion.best->refusedShare < 0.05);
  CHECK(daemon.ask(calls::policy()).revision == 1);
}

TEST_CASE("a newer draft cancels an older one") {
  const Daemon daemon(kOpenGateway);
  refusedShares(burstyArrivals(4, 500ms, 2000), {daemon.port()});
  const auto draft = calls::preview(patchOf("tenants.acme.weight = 2")).request;
  std::map<int, int> statuses;
  REQUIRE(eventually([&] {
    std::vector<Wire> wires;
    for (int i = 0; i < 20; ++i) wires.emplace_back(daemon.adminPort());
    for (const Wire& wire : wires) {
      wire.send(requestText("POST", draft.target, draft.body, bearer("admin-secret")));
    }
    statuses.clear();
    for (Wire& wire : wires) ++statuses[wire.read().status()];
    return statuses.contains(409);
  }));
  CHECK(statuses[200] >= 1);
  CHECK(statuses[200] + statuses[409] == 20);
}

}  // namespace sluice::test
