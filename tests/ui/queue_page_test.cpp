#include "page_input.hpp"
#include "policy/keys.hpp"
#include "ui/link/local_link.hpp"
#include "ui/pages/queue/lane_bar.hpp"
#include "ui/widgets/banner.hpp"

namespace sluice::test {
namespace {

/// Notes which of the admin API's paths the window asks for.
class WatchedLink : public ui::Link {
public:
  WatchedLink(host::Options options, std::vector<std::string>& asked)
      : real_(std::move(options)), asked_(asked) {
    connect(&real_, &Link::snapshotCame, this, &Link::snapshotCame);
    connect(&real_, &Link::statusChanged, this, [this] { setStatus(real_.status()); });
    setStatus(real_.status());
  }

  void send(admin::Request request, admin::Completion done) override {
    asked_.push_back(request.target);
    real_.send(std::move(request), std::move(done));
  }
  void retryNow() override { real_.retryNow(); }
  QString where() const override { return real_.where(); }

private:
  ui::LocalLink real_;
  std::vector<std::string>& asked_;
};

}  // namespace

TEST_CASE("The Queue page shows who waits in which lane, and whom the queue turned away") {
  // An upstream that never answers keeps the only slot.
  ScriptedServer upstream([](Wire& wire, const Message&) { wire.awaitClose(); });
  Rig rig(GENERATE(from_range(kWays)), "version = 1\nupstreams.main.url = \"" + upstream.url() +
                                           "\"\n" + R"(
queue = { max_wait = "10m", max_depth = 3 }
limits.gpu = { concurrency = 1 }
tenants.chat = { priority = "interactive", keys.web.sha256 = ")" +
                                           sha256Hex("chat") + R"(" }
tenants.jobs = { priority = "batch", keys.web.sha256 = ")" +
                                           sha256Hex("jobs") + "\" }\n");
  ui::Page& page = rig.open("queue");
  auto& verdict = find<ui::Banner>(page, "queue verdict");
  CHECK(verdict.text().startsWith("Nothing is waiting."));

  std::list<Wire> clients;
  for (const std::string key : {"chat", "chat", "chat", "jobs"}) {
    clients.emplace_back(rig.port())
        .send(requestText("POST", "/v1/completions", R"({"prompt":"hi","max_tokens":5})",
                          "Authorization: Bearer " + key + "\r\n"));
    REQUIRE(soon([&] { return upstream.requests().size() == 1; }));
  }
  REQUIRE(soon([&] { return verdict.text().startsWith("3 requests are waiting."); }));
  auto& lane = find<ui::LaneBar>(page, "Batch lane");
  auto& shares = find<ui::Table>(page, "Shares");
  CHECK(find<ui::LaneBar>(page, "Standard lane").accessibleDescription().isEmpty());
  CHECK(lane.accessibleDescription() == "jobs: 1 waiting");
  REQUIRE(soon([&] { return shares.rows().rowCount() == 2; }));
  CHECK(cellText(shares, "0/chat", 3) == "2");
  CHECK(cellText(shares, "0/chat", 5) == "95%");
  click(lane, QPoint(4, 10));
  CHECK(rig.console().tenant() == "jobs");

  CHECK(rig.request("jobs").status() == 429);
  REQUIRE(soon([&] { return verdict.text().contains("1 found it full"); }));
  clickButton(verdict, "Why");
  CHECK(soon([&] { return shows(rig.window(), "The queue is full."); }));
}

TEST_CASE("Pages that are not on show ask the gateway for nothing") {
  startQt();
  std::vector<std::string> asked;
  const TempDir folder;
  const host::Options options{.config = folder.write("gateway.toml", twoTenants()),
                              .listen = "127.0.0.1:0",
                              .adminListen = "127.0.0.1:0",
                              .stateDir = folder.path() / "state"};
  ui::Window window(std::make_unique<WatchedLink>(options, asked));
  showAndActivate(window);
  const auto awaitAsked = [&](std::string_view path) {
    REQUIRE(soon([&] {
      return std::ranges::any_of(asked,
                                 [&](const std::string& one) { return one.starts_with(path); });
    }));
  };
  for (const auto& [page, path] : {std::pair("requests", "/v1/decisions"),
                                   {"tenants", "/v1/tenants/"},
                                   {"queue", "/v1/series"},
                                   {"history", "/v1/revisions"}}) {
    window.console().go({page});
    awaitAsked(path);
  }
  window.console().go({"history", "usage"});
  awaitAsked("/v1/usage");

  window.console().go({"policy"});
  asked.clear();
  const Time since = window.console().session().snapshot()->at;
  REQUIRE(soon([&] { return window.console().session().snapshot()->at > since + 2500ms; }));
  CHECK(asked == std::vector<std::string>());
}

}  // namespace sluice::test
