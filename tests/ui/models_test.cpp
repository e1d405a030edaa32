#include "input.hpp"
#include "policy/config.hpp"
#include "policy/toml_text.hpp"
#include "support/policy.hpp"
#include "ui/link/remote_link.hpp"
#include "ui/models/limit_edit.hpp"
#include "ui/models/limit_words.hpp"
#include "ui/models/log_scale.hpp"
#include "ui/models/words.hpp"
#include "ui/shell/attention.hpp"

namespace sluice::test {
namespace {

Limit limitFrom(const std::string& fields) {
  return parsePolicy("version = 1\ntenants.t.limits.l = { " + fields + " }")
      ->tenants.at("t")
      .limits.at(0);
}

}  // namespace

TEST_CASE("A limit's effect is told in typical requests") {
  const telemetry::TenantDetail traffic{
      .typicalReserved = 1900, .typicalInput = 1500, .typicalOutput = 400};
  const auto effect = [&](const std::string& fields) {
    return ui::limitEffectText(limitFrom(fields), &traffic);
  };
  CHECK(effect(R"(tokens = "20k/min")") == "10 typical requests at once, then one every 5.7 s.");
  CHECK(effect(R"(tokens = "1k/min")") == "A typical request does not fit at all.");
  CHECK(effect(R"(requests = "2/s", burst = 5)") == "5 requests at once, then 2 a second.");
  CHECK(effect(R"(requests = "30/min", algorithm = "sliding-log")") ==
        "30 requests in any minute.");
  CHECK(effect(R"(usd = "500/month")") == "$500 each month (UTC).");
  CHECK(effect("concurrency = 0") == "Zero: it lets nothing through.");
  CHECK(ui::limitEffectText(limitFrom(R"(tokens = "20k/min")"), nullptr) ==
        "20,000 tokens at once, then 20k each minute.");
}

TEST_CASE("A typed value keeps the limit's period, and its burst keeps its proportion") {
  const auto typed = [](const std::string& fields, const char* text) {
    return toInlineToml(ui::typedFields(limitFrom(fields), text));
  };
  CHECK(typed(R"(tokens = "20k/min")", "30k") == R"({ tokens = "30k/min" })");
  CHECK(typed(R"(tokens = "20k/min")", "30k tokens") == R"({ tokens = "30k/min" })");
  CHECK(typed(R"(tokens = "20k/min")", "1.5M a day") == R"({ tokens = "1.5M/day" })");
  CHECK(typed(R"(requests = "2/s", burst = 5)", "240/min") ==
        R"({ requests = "240/min", burst = 10 })");
  CHECK(typed(R"(usd = "500/month")", "$750") == R"({ usd = "750/month" })");
  CHECK(typed("concurrency = 8", "1,200") == "{ concurrency = 1200 }");
  CHECK_THROWS_AS(typed("concurrency = 8", "5/min"), Error);
}

TEST_CASE("A tenant's limit can inherit again, whatever the unit of the one that it replaced") {
  const PolicyPtr policy = parsePolicy(R"(
    plans.p.limits.l = { requests = "5/s" }
    tenants.t = { plan = "p", limits = { l.tokens = "1k/s", own.concurrency = 1 } })");
  CHECK(ui::inheritedLimit(*policy, {"t", "l"}) == &policy->plans.at("p").front());
  CHECK(ui::inheritedLimit(*policy, {"t", "own"}) == nullptr);
}

TEST_CASE("A slider's scale has its own value on it, with room on both sides") {
  for (const double value : {1.0, 2.0, 30.0, 990.0, 20'000.0, 1.5e12}) {
    const ui::LogScale scale(value, 1);
    CHECK(scale.valueAt(scale.fractionOf(value)) == value);
    CHECK(scale.suits(value));
    CHECK(scale.valueAt(1) >= 10 * value);
    CHECK(scale.valueAt(0) <= std::max(1.0, value / 10));
  }
}

TEST_CASE("A share that is unknown or tiny is never shown as zero") {
  CHECK(ui::percentText({}) == "–");
  CHECK(ui::percentText(0) == "0%");
  CHECK(ui::percentText(0.0001) == "<1%");
}

TEST_CASE("An admin address is read as people type it") {
  for (const char* typed :
       {"localhost:8081", " http://localhost:8081/ ", "HTTP://LocalHost:8081/v1"}) {
    CHECK(ui::parseAdminUrl(typed).toString() == "http://localhost:8081");
  }
  CHECK(ui::parseAdminUrl("https://ops.example/sluice/").toString() ==
        "https://ops.example/sluice");
  for (const char* typed :
       {"", "ftp://localhost", "https://me:secret@ops.example", "ops.example:8081"}) {
    CHECK_THROWS_AS(ui::parseAdminUrl(typed), Error);
  }
}

TEST_CASE(
    "A tenant calls for attention when it starts being throttled, and not each time it flaps") {
  using telemetry::TenantState;
  ui::Attention attention;
  const auto news = [&](Duration at, TenantState state) {
    return attention.newsIn({.at = Time(at), .tenants = {{.name = "acme", .state = state}}})
        .has_value();
  };
  CHECK_FALSE(news(0s, TenantState::Ok));
  CHECK(news(1s, TenantState::Throttled));
  CHECK_FALSE(news(2s, TenantState::Ok));
  CHECK_FALSE(news(3s, TenantState::Throttled));
  CHECK_FALSE(news(10min, TenantState::Ok));
  CHECK(news(11min, TenantState::Throttled));
}

}  // namespace sluice::test
