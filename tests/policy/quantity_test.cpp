#include "policy/quantity.hpp"

#include <rapidcheck.h>

#include "base/instant.hpp"
#include "policy/address.hpp"
#include "policy/document.hpp"
#include "policy/keys.hpp"
#include "support/catch.hpp"

namespace sluice {

TEST_CASE("rates are read as people type them") {
  const auto* text =
      GENERATE("20000/min", "20k/min", "20K/m", "20,000 per minute", "20 000 / min", "20_000/60s",
               "20k tokens a minute", " 0.02M/MIN ", "20\u202f000/1m", "20'000 every 60 seconds");
  CAPTURE(text);
  CHECK(parseRate(text) == Rate{20'000, 1min});
}

TEST_CASE("rates take other periods, groupings and money") {
  CHECK(parseRate("1.5M/day") == Rate{1'500'000, 24h});
  CHECK(parseRate("1,00,000 an hour") == Rate{100'000, 1h});
  CHECK(parseRate("5 req/10s", Unit::Requests) == Rate{5, 10s});
  CHECK(parseRate("0/s") == Rate{0, 1s});
  CHECK(parseRate("$2.50/month", Unit::Usd) == Rate{2'500'000'000, kMonth});
  CHECK(parseRate("1.2k USD per day", Unit::Usd) == Rate{1200 * kNanosPerUsd, 24h});
  CHECK(parseAmount("0.000000001", Unit::Usd) == 1);
}

TEST_CASE("a rate that could be misread is refused with the cause") {
  CHECK_THROWS_WITH(parseRate("20.000/min"), hasText("write 20000 or 20"));
  CHECK_THROWS_WITH(parseRate("1.500/month", Unit::Usd), hasText("two ways"));
  CHECK_THROWS_WITH(parseRate("20K/M"), hasText("/min or /month"));
  CHECK_THROWS_WITH(parseRate("1,5k/min"), hasText("not an amount"));
  CHECK_THROWS_WITH(parseRate("0,500/min"), hasText("not an amount"));
  CHECK_THROWS_WITH(parseRate("2,50/day", Unit::Usd), hasText("not an amount"));
  CHECK_THROWS_WITH(parseRate("$5/day"), hasText("not an amount"));
  CHECK_THROWS_WITH(parseRate("0.5/s"), hasText("not a whole number"));
  CHECK_THROWS_WITH(parseRate("-1/s"), hasText("negative"));
  CHECK_THROWS_WITH(parseRate("100"), hasText("no period"));
  CHECK_THROWS_WITH(parseRate("100/"), hasText("not a period"));
  CHECK_THROWS_WITH(parseRate("100/fortnight"), hasText("not a period"));
  CHECK_THROWS_WITH(parseRate("1/0s"), hasText("from 1 ms"));
  CHECK_THROWS_WITH(parseRate("99999999999999999999999/s"), hasText("too large"));
  CHECK_THROWS_WITH(parseRate("3M/month", Unit::Usd), hasText("the most is 2000000"));
}

TEST_CASE("durations and sizes need their units") {
  CHECK(parseDuration("1m30s") == 90s);
  CHECK(parseDuration("1.5 Hours") == 90min);
  CHECK(parseDuration("500ms") == 500ms);
  CHECK(parseDuration("0") == 0s);
  CHECK_THROWS_WITH(parseDuration("8"), hasText("with its unit"));
  CHECK_THROWS(parseDuration(""));
  CHECK_THROWS(parseDuration(std::string(400, '9') + "d"));
  CHECK(parseBytes("64kB") == 64'000);
  CHECK(parseBytes("1.5 MiB") == 3 << 19);
  CHECK(parseBytes("4096") == 4096);
  CHECK_THROWS(parseBytes("big"));
}

TEST_CASE("a spelled rate reads back the same") {
  CHECK(spellRate({20'000, 1min}) == "20k/min");
  CHECK(spellRate({2'500'000'000, kMonth}, Unit::Usd) == "2.5/month");
  REQUIRE(rc::check([] {
    const Unit unit = *rc::gen::element(Unit::Tokens, Unit::Usd);
    const auto scale = *rc::gen::element<std::int64_t>(1, 100, 10'000, 1'000'000, 1'000'000'000);
    const Duration step = *rc::gen::element<Duration>(1001us, 1ms, 1s, 1min, 1h);
    const Rate rate{*rc::gen::inRange<std::int64_t>(0, 2'000'000) * scale,
                    *rc::gen::inRange(1, 8000) * step};
    RC_ASSERT(parseRate(spellRate(rate, unit), unit) == rate);
  }));
}

TEST_CASE("an instant needs its zone") {
  const Time evening(1'803'924'000s);
  CHECK(parseInstant("2027-03-01T18:00:00Z") == evening);
  CHECK(parseInstant("2027-03-01 23:30:00+05:30") == evening);
  CHECK_THROWS_WITH(parseInstant("2027-03-01T18:00:00"), hasText("with its zone"));
  CHECK_THROWS(parseInstant("2027-02-30T18:00:00Z"));
  CHECK_THROWS(parseInstant("01/03/2027"));
}

TEST_CASE("addresses, ranges and upstream URLs are taken apart") {
  CHECK(parseAddress("[::1]:80") == Address{"::1", 80});
  CHECK(parseAddress("8080") == Address{"127.0.0.1", 8080});
  CHECK(formatAddress({"::1", 80}) == "[::1]:80");
  CHECK(parseAddress("127.8.0.1:1").isLoopback());
  CHECK_FALSE(parseAddress("0.0.0.0:1").isLoopback());
  CHECK_FALSE(parseAddress("127.example.org:1").isLoopback());
  for (const auto* bad : {"localhost", "a:70000", "::1:80", "http://a:1", ""}) {
    CHECK_THROWS_WITH(parseAddress(bad), hasText("HOST:PORT"));
  }

  CHECK(parseSubnet("172.16.0.0/12").contains(parseSubnet("172.31.255.1").base));
  CHECK_FALSE(parseSubnet("172.16.0.0/12").contains(parseSubnet("172.32.0.1").base));
  CHECK_FALSE(parseSubnet("0.0.0.0/0").contains(parseSubnet("fd00::1").base));
  for (const auto* bad : {"10.0.0.0/33", "10", "10.0.0/8", "10.0.0.0/"}) {
    CHECK_THROWS(parseSubnet(bad));
  }

  const UpstreamUrl url = parseUpstreamUrl("https://Example.org/openai/v1/");
  CHECK(url.tls);
  CHECK(url.address == Address{"example.org", 443});
  CHECK(url.prefix == "/openai");
  CHECK(parseUpstreamUrl("http://[::1]:8000").address == Address{"::1", 8000});
  CHECK(parseUpstreamUrl("mock").mock);
  CHECK_THROWS(parseUpstreamUrl("localhost:8000"));
  CHECK_THROWS_WITH(parseUpstreamUrl("http://a/v1/chat/completions"), hasText("base"));
  CHECK_THROWS_WITH(parseUpstreamUrl("http://me:hunter2@a"), !hasText("hunter2"));
}

TEST_CASE("keys are random, recognisable and hashed with SHA-256") {
  CHECK(sha256Hex("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(hasSluiceShape(makeSecret()));
  CHECK(makeSecret() != makeSecret());
  CHECK_FALSE(hasSluiceShape("sk-placeholder"));
}

}  // namespace sluice
