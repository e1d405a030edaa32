// Live changes and the operator's levers.

#include "admission/explain.hpp"
#include "admission/rig.hpp"
#include "support/catch.hpp"

namespace sluice::test {
namespace {

const std::string kOneSlot = "limits.gpu = { concurrency = 1 }\n";

TEST_CASE("a change keeps what was used, wherever the limit moves") {
  Rig rig("tenants.acme.limits.tpm = { tokens = '1000/min' }");
  const Call& running = rig.send(chat(200, 400));

  SECTION("a new value") {
    rig.change("tenants.acme.limits.tpm = { tokens = '500/min' }");
    CHECK(rig.left("tpm") == -100);
    rig.settle(running, used(200, 100));
    CHECK(rig.left("tpm") == 200);
  }
  SECTION("a new algorithm and period, in a plan") {
    rig.change("plans.p.limits.tpm = { tokens = '5000/day' }\ntenants.acme.plan = 'p'");
    CHECK(rig.left("tpm") == 4400);
  }
  SECTION("taken away and brought back") {
    rig.change("[tenants.other]");
    rig.change("tenants.acme.limits.tpm = { tokens = '1000/min' }");
    CHECK(rig.left("tpm") == 400);
  }
  SECTION("but a new unit starts afresh") {
    rig.change("tenants.acme.limits.tpm = { input_tokens = '1000/min' }");
    rig.settle(running, used(900, 100));
    CHECK(rig.left("tpm") == 1000);
  }
}

TEST_CASE("waiting requests see a change") {
  Rig rig(kOneSlot +
          "tenants.acme.limits.rpm = { requests = '10/day' }\ntenants.acme.keys.web.sha256 = '" +
          std::string(64, 'a') + "'");
  const Call& running = rig.send(chat());
  Request request = chat(100, 100);
  request.key = "web";
  const Call& waiting = rig.send(request);
  REQUIRE(waiting.waiting());
  const std::string tenant = "[tenants.acme]\nlimits.rpm = { requests = '10/day' }\n";
  const std::string key = "keys.web.sha256 = '" + std::string(64, 'a') + "'\n";

  SECTION("more slots let it go, charged once") {
    rig.change("limits.gpu = { concurrency = 2 }\n" + tenant + key);
    CHECK(waiting.admitted());
    CHECK(rig.left("rpm") == 8);
  }
  SECTION("a suspension refuses it at no cost, and lets the running one finish") {
    rig.change(kOneSlot + tenant + key + "suspended = true");
    CHECK(headline(waiting.decision) == "acme is suspended.");
    CHECK(rig.left("rpm") == 9);
    rig.settle(running);
    CHECK(rig.left("gpu") == 1);
  }
  SECTION("so does revoking its key") {
    rig.change(kOneSlot + tenant);
    CHECK(headline(waiting.decision) == "Key web was revoked.");
  }
  SECTION("a new limit that it can never fit refuses it") {
    rig.change(kOneSlot + tenant + key + "limits.tpm = { tokens = '100/min' }");
    CHECK(waiting.decision.reason == Reason::TooLarge);
  }
  SECTION("a shorter max_wait times it out sooner") {
    rig.change("queue.max_wait = '1s'\n" + kOneSlot + tenant + key);
    rig.wait(1s);
    CHECK(waiting.decision.reason == Reason::QueueTimeout);
  }
  SECTION("draining refuses it and all that follow") {
    rig.engine.drain(rig.now());
    CHECK(waiting.decision.reason == Reason::ShuttingDown);
    CHECK(rig.send(chat()).decision.reason == Reason::ShuttingDown);
  }
}

TEST_CASE("raising a tenant's priority moves its waiting requests ahead") {
  Rig rig(kOneSlot + "tenants.acme = {}\ntenants.late = {}");
  const Call& running = rig.send(chat());
  rig.send(chat());
  const Call& late = rig.send(from("late"));
  rig.change(kOneSlot + "tenants.acme = {}\ntenants.late.priority = 'interactive'");
  rig.settle(running);
  CHECK(late.admitted());
}

TEST_CASE("a boost multiplies a tenant's limits and ends by itself") {
  Rig rig(R"(
    [tenants.acme]
    boost = { factor = 2, until = "2027-01-15T08:10:00Z" }
    limits.daily = { requests = "2/day" }
  )");
  for (int i = 0; i < 3; ++i) REQUIRE(rig.send(chat()).admitted());
  rig.wait(10min - 1us);
  CHECK(rig.left("daily") == 1);
  rig.wait(1us);
  CHECK(rig.left("daily") == -1);
}

TEST_CASE("calendar balances carry over to another engine") {
  const std::string policy = R"(
    [tenants.acme.limits]
    daily = { per = "user", tokens = "1000/day" }
    rpm = { requests = "10/min" }
  )";
  Rig before(policy);
  before.settle(before.send(chat()), used(10, 290));
  Rig after(policy);
  after.engine.restore(before.engine.lastingBalances(Time{}, before.now()), after.now());
  CHECK(after.left("daily") == 700);
  CHECK(after.left("rpm") == 10);
}

TEST_CASE("a balance that has only refilled is not saved again") {
  Rig rig("tenants.acme.limits.weekly = { per = 'user', requests = '10/week' }");
  rig.settle(rig.send(chat()), used(10, 10));
  rig.wait(1s);
  const Time savedAt = rig.now();
  CHECK(rig.engine.lastingBalances(Time{}, savedAt).size() == 1);
  rig.wait(1s);
  CHECK(rig.left("weekly") == 9);
  CHECK(rig.engine.lastingBalances(savedAt, rig.now()).empty());
}

TEST_CASE("a request cancelled while the ledger is answering costs nothing") {
  Rig rig(kOneSlot + "tenants.acme.limits.rpd = { requests = '10/day' }", 5ms);
  const Call& call = rig.send(chat());
  rig.cancel(call);
  rig.wait(5ms);
  CHECK(call.waiting());
  CHECK(rig.left("gpu") == 1);
  CHECK(rig.left("rpd") == 10);
  CHECK(rig.engine.openRequests() == 0);
}

}  // namespace
}  // namespace sluice::test
