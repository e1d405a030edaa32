#include <rapidcheck.h>

#include "base/utf8.hpp"
#include "json/described.hpp"
#include "support/catch.hpp"
#include "telemetry/csv.hpp"
#include "telemetry/watched.hpp"

namespace sluice::test {

TEST_CASE("what the API sends reads back the same, complete or sparse") {
  Watched rig(R"(
    [limits]
    gpu = { concurrency = 1 }
    [tenants.acme]
    weight = 0.3
    limits.rpm = { per = 'user', requests = '3/min' }
    [tenants.idle])");
  rig.serve(chat());
  rig.wait(1234567us);
  for (int i = 0; i < 4; ++i) rig.send(chat(10, 10, "नमस्ते \"x\"\n"));
  rig.wait(3s + 1us);
  auto snapshot = rig.snapshot();
  snapshot.gateway.store = {.downSince = rig.now(), .replicas = {{.healthy = false}}};

  const auto style = GENERATE(JsonStyle::Complete, JsonStyle::Sparse);
  CHECK(fromJson<telemetry::Snapshot>(toJson(snapshot, style)) == snapshot);
  CHECK(fromJson<telemetry::TenantDetail>(toJson(rig.detail(), style)) == rig.detail());
  CHECK(fromJson<std::vector<telemetry::DecisionRecord>>(toJson(rig.find(""), style)) ==
        rig.find(""));
  const auto series = rig.watch.series("acme", telemetry::Range::Minute);
  CHECK(toJson(fromJson<telemetry::Series>(toJson(series, style))) == toJson(series));
}

TEST_CASE("JSON keys carry their units, and unknown is null") {
  const auto text = toJson(telemetry::Activity{.waitP95 = 1500us});
  CHECK_THAT(text, hasText(R"("wait_median_ms":null,"wait_p95_ms":1.5})"));
  CHECK_THAT(text, hasText(R"("upstream_429s":0)"));
  CHECK(toJson(telemetry::Marker{kRigStart + 250ms, 4}) ==
        R"({"at":"2027-01-15T08:00:00.250000Z","revision":4})");
}

TEST_CASE("a reader passes over new keys, and names a wrong one") {
  CHECK(fromJson<telemetry::Marker>(R"({"revision":3,"later":[]})").revision == 3);
  CHECK_THROWS_WITH(fromJson<telemetry::Marker>(R"({"revision":"3"})"),
                    hasText("revision must be"));
  CHECK_THROWS_WITH(fromJson<telemetry::Snapshot>(R"({"lanes":[]})"), hasText("lanes must be"));
  CHECK_THROWS_WITH(fromJson<telemetry::Marker>("<html>"), hasText("not valid JSON"));
}

TEST_CASE("any bytes become one line of JSON") {
  REQUIRE(rc::check([](const std::string& bytes) {
    const auto json = toJson(bytes);
    RC_ASSERT(json.find_first_of("\r\n") == std::string::npos);
    RC_ASSERT(fromJson<std::string>(json) == validUtf8(bytes));
  }));
  CHECK(validUtf8("é😀\xED\xA0\x80\xE0\xA4") == "é😀\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
}

TEST_CASE("a client's text stays text in CSV") {
  const auto cell = [](std::string_view text) { return telemetry::CsvWriter().text(text).take(); };
  CHECK(cell("<b>x</b>") == "<b>x</b>");
  CHECK(cell("=1+1") == "'=1+1");
  CHECK(cell(" @SUM(A1)") == "' @SUM(A1)");
  CHECK(cell("-2") == "'-2");
  CHECK(cell("a;=1+1") == "\"a;=1+1\"");
  CHECK(cell("\r=1") == "\"'\r=1\"");
  CHECK(cell("two\n\"lines\"") == "\"two\n\"\"lines\"\"\"");
  CHECK_THAT(telemetry::toCsv(
                 {telemetry::UsageRow{kRigStart, "acme", "+m", 1, 2, 3, 4, 0, 2'500'000'001}}),
             hasText("usd\r\n2027-01-15T08:00:00Z,acme,'+m,1,2,3,4,0,2.500000001\r\n"));
}

TEST_CASE("metrics count by tenant, and no client's text becomes a label") {
  Watched rig("[tenants.acme]\nlimits.rpm = { requests = '2/min' }");
  Request request = chat(10, 10, "some-user");
  request.model = "some-model";
  for (int i = 0; i < 5; ++i) rig.serve(request);
  const auto text = renderMetrics(rig.snapshot(), rig.watch.totals());
  CHECK_THAT(text, hasText("sluice_requests_total{tenant=\"acme\",outcome=\"refused\"} 3\n"));
  CHECK_THAT(text, hasText("sluice_refusals_total{tenant=\"acme\",reason=\"rate_limit\"} 3\n"));
  CHECK_THAT(text, hasText("{tenant=\"acme\",limit=\"rpm\",mode=\"enforce\"} 3\n"));
  CHECK_THAT(text, hasText("sluice_tokens_total{tenant=\"acme\",kind=\"output\"} 10\n"));
  CHECK_THAT(text, hasText("sluice_wait_seconds_bucket{tenant=\"acme\",le=\"0.01\"} 2\n"));
  CHECK_THAT(text, !hasText("some-"));
}

}  // namespace sluice::test
