// Who waits, in what order, and who is turned away.

#include "admission/rig.hpp"
#include "support/catch.hpp"

namespace sluice::test {
namespace {

const std::string kThreePriorities = R"(
  limits.gpu = { concurrency = 1 }
  tenants.acme = {}
  tenants.other = {}
  tenants.people.priority = "interactive"
  tenants.jobs.priority = "batch"
)";

/// Settles requests as they are admitted, and gives their users in that order.
std::string serveAll(Rig& rig) {
  std::string order;
  std::vector<bool> served(rig.calls.size());
  for (std::size_t i = 0; i < rig.calls.size(); ++i) {
    if (served[i] || !rig.calls[i].admitted()) continue;
    served[i] = true;
    order += rig.calls[i].decision.request.user;
    rig.wait(100ms);
    rig.settle(rig.calls[i]);
    i = static_cast<std::size_t>(-1);
  }
  return order;
}

TEST_CASE("a higher priority goes first, and a request may only lower its own") {
  Rig rig(kThreePriorities);
  rig.send(from("acme", "-"));
  Request climber = from("jobs", "b");
  climber.priority = Priority::Interactive;
  Request modest = from("people", "m");
  modest.priority = Priority::Standard;
  for (const Request& request : {climber, modest, from("people", "i")}) rig.send(request);
  CHECK(serveAll(rig) == "-imb");
}

TEST_CASE("a tenant's users take turns") {
  Rig rig(kThreePriorities);
  for (const char* user : {"-", "a", "a", "a", "b", "b", "c"}) rig.send(from("acme", user));
  const std::string order = serveAll(rig);
  CHECK(order.substr(0, 4) == "-abc");
  CHECK(order.back() == 'a');
}

TEST_CASE("nothing waits past max_wait, and what times out or leaves has cost nothing") {
  Rig rig(kThreePriorities + "limits.rpd = { requests = '10/day' }");
  rig.send(chat());
  const Call& patient = rig.send(chat());
  const Call& leaving = rig.send(chat());
  CHECK(rig.left("rpd") == 7);
  rig.cancel(leaving);
  rig.wait(8s - 1us);
  CHECK(patient.waiting());
  rig.wait(1us);
  CHECK(patient.decision.reason == Reason::QueueTimeout);
  CHECK(patient.limit() == "gpu");
  CHECK(leaving.waiting());
  CHECK(rig.left("rpd") == 9);
}

TEST_CASE("a refusing concurrency limit counts its holder's queued requests") {
  Rig rig(kThreePriorities + "limits.mine = { per = 'user', concurrency = 2 }");
  rig.send(chat());
  REQUIRE(rig.send(chat()).waiting());
  const Call& third = rig.send(chat());
  CHECK(third.decision.reason == Reason::Concurrency);
  CHECK(third.decision.retryAfter >= 1s);
}

TEST_CASE("whoever is stuck on a cap of their own blocks nobody") {
  const std::string per = GENERATE("tenant", "user");
  Rig rig(
      "limits.gpu = { concurrency = 2 }\nlimits.cap = { concurrency = 1, on_exceed = 'queue', per "
      "= '" +
      per + "' }\ntenants.acme.priority = 'interactive'\ntenants.other = {}\ntenants.third = {}");
  const Call& first = rig.send(chat());
  const Call& stuck = rig.send(chat());
  const Call& other = rig.send(from("other"));
  const Call& third = rig.send(from("third"));
  CHECK(other.admitted());
  rig.settle(other);
  CHECK(third.admitted());
  CHECK(stuck.waiting());
  rig.settle(first);
  CHECK(stuck.admitted());
}

TEST_CASE("a large request whose turn has come holds back only those that need its limit") {
  Rig rig(R"(
    limits.tpm = { tokens = "1000/s", burst = 5000, model = "m" }
    tenants.acme = {}
    tenants.other = {}
    tenants.people.priority = "interactive"
  )");
  rig.send(chat(5000, 0));
  const Call& large = rig.send(chat(4000, 0));
  rig.wait(1s);
  const Call& small = rig.send(from("other"));
  Request elsewhere = from("other");
  elsewhere.model = "n";
  CHECK(rig.send(elsewhere).admitted());
  CHECK(rig.send(chat(500, 0, "ann", "people")).admitted());
  rig.wait(3500ms - 1us);
  CHECK(small.waiting());
  rig.wait(1us);
  CHECK(large.admitted());
  rig.wait(20ms);
  CHECK(small.admitted());
}

TEST_CASE("behind a token rate, a wait certain to be too long is refused at once") {
  Rig rig("limits.tpm = { tokens = '6000/min' }\n[tenants.acme]");
  const Call& first = rig.send(chat(1000, 5000));

  SECTION("while a refund could still make room, it waits") {
    const Call& second = rig.send(chat(3000, 0));
    CHECK(second.waiting());
    rig.settle(first, used(1000, 100));
    CHECK(second.admitted());
  }
  SECTION("with nothing to come back, it is told the true wait") {
    rig.settle(first);
    const Call& second = rig.send(chat(3000, 0));
    CHECK(second.decision.reason == Reason::WaitTooLong);
    CHECK(second.decision.retryAfter == 30s);
  }
}

TEST_CASE("once the drain rate is known, a long wait is refused at once, tenant by tenant") {
  const bool isSet = GENERATE(false, true);
  Rig rig((isSet ? "queue.retry_after = '15s'\n" : "") + kThreePriorities);
  for (int i = 0; i < 10; ++i) {
    const Call& call = rig.send(chat());
    rig.wait(1s);
    rig.settle(call);
  }
  for (int i = 0; i < 7; ++i) {
    REQUIRE(rig.send(from("acme", std::to_string(i))).decision.reason == Reason::None);
  }
  const Decision refusal = rig.send(chat()).decision;
  CHECK(refusal.reason == Reason::WaitTooLong);
  CHECK(refusal.expectedWait == 7s);
  const Duration least = isSet ? 15s : 7s;
  CHECK(refusal.retryAfter == (isSet ? least : refusal.preciseRetryAfter));
  CHECK(refusal.preciseRetryAfter >= least);
  CHECK(refusal.preciseRetryAfter < 2 * least);
  CHECK(rig.send(chat()).decision.preciseRetryAfter != refusal.preciseRetryAfter);
  CHECK(rig.send(from("other")).waiting());
}

TEST_CASE("a full queue displaces from the lowest priority's most over-share tenant") {
  Rig rig("queue.max_depth = 4\n" + kThreePriorities);
  rig.send(chat());
  const Call& job = rig.send(from("jobs"));
  rig.send(chat());
  const Call& second = rig.send(chat());
  const Call& newest = rig.send(chat());

  CHECK(rig.send(from("jobs")).decision.reason == Reason::QueueFull);
  CHECK(rig.send(from("other")).waiting());
  CHECK(job.decision.reason == Reason::Displaced);
  CHECK(rig.send(chat()).decision.reason == Reason::QueueFull);
  CHECK(rig.send(from("acme", "bob")).waiting());
  CHECK(newest.decision.reason == Reason::Displaced);
  CHECK(rig.send(from("other")).waiting());
  CHECK(second.decision.reason == Reason::Displaced);
}

TEST_CASE("the queue's bytes are bounded too") {
  Rig rig(kThreePriorities);
  Request huge = chat();
  huge.bodyBytes = QueuePolicy().maxBytes / 2;
  for (int i = 0; i < 4; ++i) rig.send(huge);
  CHECK(rig.calls[2].waiting());
  CHECK(rig.calls[3].decision.reason == Reason::QueueFull);
}

TEST_CASE("an upstream's stated wait holds that model, and priorities decide who goes next") {
  Rig rig("tenants.acme = {}\ntenants.people.priority = 'interactive'");
  const auto overloadFor = [&](Duration wait) {
    rig.settle(
        rig.send(chat()),
        {.ending = Ending::UpstreamError, .status = GENERATE(429, 503, 529), .retryAfter = wait});
  };

  SECTION("the queue absorbs a short one") {
    overloadFor(3s);
    std::string order;
    const auto note = [&](const Call& call) { order += call.decision.request.user; };
    rig.send(from("acme", "s"), note);
    rig.send(from("people", "i"), note);
    Request elsewhere = from("acme", "-");
    elsewhere.model = "n";
    rig.send(elsewhere, note);
    rig.wait(3s - 1us);
    CHECK(order == "-");
    rig.wait(1us);
    CHECK(order == "-is");
  }
  SECTION("a long one is passed on at once, and bounded") {
    overloadFor(24h);
    CHECK(rig.send(chat()).decision.retryAfter == 60s);
    rig.wait(60s);
    CHECK(rig.send(chat()).admitted());
  }
}

}  // namespace
}  // namespace sluice::test
