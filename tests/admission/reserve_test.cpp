// Reserving, refusing and settling.

#include "admission/explain.hpp"
#include "admission/rig.hpp"
#include "support/catch.hpp"

namespace sluice::test {
namespace {

const std::string kUserTokens = R"(
  [tenants.acme.limits]
  user-tpm = { per = "user", tokens = "20k/min" }
)";

const std::string kBudget = R"(
  [models.m]
  price = { input = 2.5, cached_input = 1.25, cache_write = 3, output = 10 }
  [tenants.acme.limits]
  budget = { usd = "1/month" }
)";

TEST_CASE("the eleventh request is refused with its evidence and a true wait") {
  Rig rig(kUserTokens);
  for (int i = 0; i < 10; ++i) REQUIRE(rig.send(chat(1500, 400)).admitted());
  const Decision refusal = rig.send(chat(1500, 400)).decision;
  CHECK(refusal.reason == Reason::RateLimit);
  CHECK(refusal.retryAfter == 2700ms);
  CHECK(headline(refusal) == "ann is out of tokens per minute.");
  CHECK(particulars(refusal) ==
        "It needed 1,900 (1,500 input + 400 max output) of user-tpm and had 1,000. It fits in 2.7 "
        "s.");

  SECTION("a retry passes then and not before") {
    rig.wait(2700ms - 1us);
    CHECK_FALSE(rig.send(chat(1500, 400)).admitted());
    rig.wait(1us);
    CHECK(rig.send(chat(1500, 400)).admitted());
  }
  SECTION("a reply that used 20 of its 400 gives 380 back, once") {
    CHECK(rig.limit("user-tpm").reserved == 19'000);
    rig.settle(rig.calls[0], used(1500, 20));
    rig.settle(rig.calls[0], used(0, 0));
    CHECK(rig.left("user-tpm") == 1380);
  }
  SECTION("another user has a quota of their own") {
    CHECK(rig.send(chat(1500, 400, "bob")).admitted());
  }
}

TEST_CASE("of sixty sent at once exactly ten pass, however late the ledger answers") {
  Rig rig(kUserTokens, GENERATE(0ms, 5ms));
  for (int i = 0; i < 60; ++i) rig.send(chat(1500, 400));
  rig.wait(5ms);
  CHECK(std::ranges::count_if(rig.calls, &Call::admitted) == 10);
  CHECK(std::ranges::none_of(rig.calls, &Call::waiting));
}

TEST_CASE("a refusal names its limit and has cost nothing at any tier") {
  Rig rig(R"(
    [limits]
    all = { requests = "10/s", burst = 20 }
    chat = { requests = "1/s", burst = 3, endpoint = "/v1/chat/completions" }
    [tenants.acme.limits]
    user = { per = "user", requests = "2/s", burst = 5 }
  )");
  const auto completion = [](const std::string& user) {
    Request request = from("acme", user);
    request.endpoint = Endpoint::Completions;
    return request;
  };
  for (int i = 0; i < 3; ++i) REQUIRE(rig.send(chat()).admitted());
  CHECK(rig.send(chat()).limit() == "chat");
  CHECK(rig.left("all") == 17);
  CHECK(rig.left("user") == 2);

  for (int i = 0; i < 2; ++i) REQUIRE(rig.send(completion("ann")).admitted());
  for (int i = 0; i < 20; ++i) CHECK(rig.send(completion("ann")).limit() == "user");
  CHECK(rig.left("all") == 15);

  // Both refuse, and the longer wait is the one to obey.
  CHECK(rig.send(chat()).limit() == "chat");

  for (int i = 0; i < 15; ++i) REQUIRE(rig.send(completion(std::to_string(i))).admitted());
  CHECK(rig.send(completion("late")).limit() == "all");
  CHECK(rig.limit("user").level.subjects == 16);
}

TEST_CASE("limits per key and per address follow the key and the address") {
  Rig rig(R"(
    [tenants.acme.limits]
    key = { per = "key", requests = "1/min" }
    ip = { per = "ip", requests = "1/min" }
  )");
  const auto send = [&](const char* key, const char* address) {
    Request request = chat();
    request.key = key;
    request.address = address;
    return rig.send(request).limit();
  };
  CHECK(send("web", "192.0.2.1").empty());
  CHECK(send("web", "192.0.2.2") == "key");
  CHECK(send("app", "192.0.2.1") == "ip");
  CHECK(send("app", "192.0.2.2").empty());
}

TEST_CASE("a user's plan replaces the tenant's limits by name") {
  Rig rig(R"(
    [plans.pro.limits]
    rpm = { per = "user", requests = "3/min", algorithm = "sliding-log" }
    [tenants.acme]
    limits.rpm = { per = "user", requests = "1/min" }
    users.pat.plan = "pro"
    users.mal.blocked = true
  )");
  for (int i = 0; i < 5; ++i) rig.send(from("acme", "pat"));
  CHECK(std::ranges::count_if(rig.calls, &Call::admitted) == 3);
  CHECK(rig.calls.back().decision.retryAfter == 60s);
  CHECK(rig.send(from("acme", "ann")).admitted());
  CHECK_FALSE(rig.send(from("acme", "ann")).admitted());
  CHECK(headline(rig.send(from("acme", "mal")).decision) == "mal is blocked.");
}

TEST_CASE("a shadow limit counts what it would refuse and refuses nothing") {
  Rig rig(R"(
    [tenants.acme.limits]
    tpm = { tokens = "100/min", mode = "shadow" }
    off = { requests = "0/min", mode = "off" }
  )");
  const auto result = [&](std::int64_t input) {
    const Call& call = rig.send(chat(input, 10));
    REQUIRE(call.admitted());
    return call.decision.checks.at(0).result;
  };
  CHECK(result(50) == CheckResult::Pass);
  CHECK(result(50) == CheckResult::WouldRefuse);
  CHECK(result(5000) == CheckResult::WouldRefuse);
  CHECK(result(30) == CheckResult::Pass);
}

TEST_CASE("what can never fit is refused at once, saying what to lower") {
  Rig rig("limits.tpm = { tokens = '1000/min' }\n[tenants.acme]");
  const auto advice = [&](std::int64_t input, std::int64_t output) {
    const Call& call = rig.send(chat(input, output));
    REQUIRE(call.decision.reason == Reason::TooLarge);
    CHECK_FALSE(call.decision.retryAfter);
    return particulars(call.decision);
  };
  CHECK_THAT(advice(600, 401), hasText("Lower the output cap to 400 tokens"));
  CHECK_THAT(advice(1200, 100), hasText("Shorten the input to 900 tokens"));
  CHECK_THAT(advice(1200, INT64_MAX), hasText("to 1,000 tokens together"));
  CHECK(rig.send(chat(600, 400)).admitted());
}

TEST_CASE("zero means zero") {
  const std::string limit =
      GENERATE("requests = '0/min'", "concurrency = 0", "output_tokens = '0/s'");
  Rig rig("tenants.acme.limits.none = { " + limit + " }");
  CHECK(rig.send(chat(10, std::nullopt)).limit() == "none");
}

TEST_CASE("the cap is reserved for each choice, up to reserve_output") {
  Rig rig("models.m.reserve_output = 4000\ntenants.acme = {}\ntenants.small.reserve_output = 50");
  Request request = chat(10, 300);
  request.choices = 3;
  CHECK(rig.send(request).decision.reserved.output == 900);
  request.maxOutput = INT64_MAX;
  CHECK(rig.send(request).decision.reserved.output == 4000);
  CHECK(rig.send(chat(10, 300, "ann", "small")).decision.reserved.output == 50);
}

TEST_CASE("a request with no cap reserves an estimate that never makes it too large") {
  Rig rig("tenants.acme.limits.tpm = { tokens = '100/min' }");
  const auto [input, output] = GENERATE(table<int, int>({{10, 25}, {90, 10}, {100, 0}}));
  const Call& call = rig.send(chat(input, std::nullopt));
  CHECK(call.admitted());
  CHECK(call.decision.reserved.output == output);
}

TEST_CASE("the estimate is learned from the tenant's and the model's replies") {
  Rig rig("tenants.acme = {}\ntenants.other = {}");
  for (int i = 0; i < 50; ++i)
    rig.settle(rig.send(chat(10, std::nullopt)), used(10, 80 + i % 2 * 40));
  const std::int64_t learned = rig.send(chat(10, std::nullopt)).decision.reserved.output;
  CHECK(learned >= 120);
  CHECK(learned < 160);
  CHECK(rig.send(chat(10, std::nullopt, "ann", "other")).decision.reserved.output == 1024);
}

TEST_CASE("another vocabulary's ratio is learned from text, unless the tokenizer is named") {
  const auto [model, counted, expected] = GENERATE(table<std::string, Counted, int>(
      {{"", Counted::Locally, 1500},
       {"", Counted::Roughly, 1000},
       {"models.m.tokenizer = 'o200k_base'", Counted::Locally, 1000}}));
  Rig rig(model + "\n[tenants.acme]");
  Request lesson = chat(200);
  lesson.counted = counted;
  for (int i = 0; i < 10; ++i) rig.settle(rig.send(lesson), used(300, 5));
  CHECK(rig.send(chat(1000)).decision.reserved.input == expected);
}

TEST_CASE("unknown usage is not zero") {
  Rig rig(R"(
    [tenants.acme.limits]
    tokens = { tokens = "1000/day" }
    requests = { requests = "10/day" }
    slots = { concurrency = 1 }
  )");
  const auto [outcome, tokens, requests] = GENERATE(table<Outcome, int, int>({
      {{Ending::Completed}, 500, 1},
      {{Ending::TimedOut, 0}, 500, 1},
      {{Ending::Abandoned, 0}, 500, 1},
      {{Ending::Broken, 200, {}, Usage{0, 30}}, 130, 1},
      {{Ending::Abandoned, 200, {}, Usage{120, 30}}, 150, 1},
      {{Ending::Completed, 200, Usage{100, 1200}}, 1300, 1},
      {{Ending::Completed, 200, Usage{-5000, 20}}, 20, 1},
      {{Ending::UpstreamError, 500}, 0, 1},
      {{Ending::NotSent, 0}, 0, 0},
  }));
  rig.settle(rig.send(chat(100, 400)), outcome);
  CHECK(rig.left("tokens") == 1000 - tokens);
  CHECK(rig.left("requests") == 10 - requests);
  CHECK(rig.left("slots") == 1);
  CHECK(rig.engine.openRequests() == 0);
}

TEST_CASE("output past a reservation is charged as it streams") {
  Rig rig(R"(
    [tenants.acme.limits]
    output = { output_tokens = "1000/day" }
    input = { input_tokens = "1000/day" }
    held = { tokens_in_flight = 1000 }
  )");
  const Call& call = rig.send(chat(100, std::nullopt));
  rig.engine.progress(call.ticket, 700, rig.now());
  CHECK(rig.left("output") == 300);
  CHECK(rig.left("held") == 200);
  rig.settle(call, used(100, 710));
  CHECK(rig.left("output") == 290);
  CHECK(rig.left("input") == 900);
  CHECK(rig.left("held") == 1000);
}

TEST_CASE("a budget is charged each kind of token at its price") {
  Rig rig(kBudget);
  const Call& call = rig.send(chat(1000, 500));
  CHECK(rig.left("budget") == kNanosPerUsd - 7'500'000);
  rig.settle(call, {.usage = Usage{1000, 100, 400, 200}});
  CHECK(rig.left("budget") == kNanosPerUsd - (1'000'000 + 500'000 + 600'000 + 1'000'000));

  const Decision spent = rig.send(chat(399'999, 0)).decision;
  CHECK(spent.reason == Reason::Budget);
  CHECK(spent.retryAfter == 16h + 16 * 24h);

  Request other = chat();
  other.model = "unknown";
  CHECK(rig.send(other).decision.reason == Reason::UnpricedModel);
  other.endpoint = Endpoint::Passed;
  CHECK(rig.send(other).admitted());
}

TEST_CASE("cache reads come back only to a limit that makes them free") {
  Rig rig(R"(
    [tenants.acme.limits]
    free = { tokens = "1000/day", cached = "free" }
    counted = { tokens = "1000/day" }
  )");
  rig.settle(rig.send(chat(500, 100)), {.usage = Usage{500, 100, 450}});
  CHECK(rig.left("free") == 850);
  CHECK(rig.left("counted") == 400);
}

TEST_CASE("even load at 80% of a request and a token limit is never refused") {
  const std::string algorithm =
      GENERATE("token-bucket", "sliding-log", "sliding-counter", "calendar");
  Rig rig("[tenants.acme.limits]\nrpm = { requests = '100/min', algorithm = '" + algorithm +
          "' }\ntpm = { tokens = '10k/min', algorithm = '" + algorithm + "' }");
  for (int i = 0; i < 800; ++i) {
    const Call& call = rig.send(chat(60, 40));
    rig.wait(750ms);
    rig.settle(call, used(60, 40));
  }
  CHECK(std::ranges::all_of(rig.calls, &Call::admitted));
}

}  // namespace
}  // namespace sluice::test
