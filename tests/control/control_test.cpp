#include "control/control.hpp"

#include <fmt/format.h>

#include "json/described.hpp"
#include "policy/config.hpp"
#include "policy/keys.hpp"
#include "storage/storage.hpp"
#include "support/catch.hpp"

namespace sluice::control {
namespace {

constexpr Time kNoon(1'800'014'400s);

Tree toml(const std::string& text) {
  return Document(text, "edit").tree();
}

std::string fileWith(std::string_view rate, std::string_view more = "") {
  return fmt::format(R"([tenants.acme]
limits.rpm = {{ requests = "{}" }}
keys.web = {{ sha256 = "{}" }}
{})",
                     rate, sha256Hex("web"), more);
}

/// The real store, in memory, with faults and rivals on demand.
class TestStore final : public Store {
public:
  std::optional<State> loadIfNewer(std::int64_t known) override { return real_.loadIfNewer(known); }
  bool commit(std::int64_t expected, const State& state,
              std::span<const Revision> revisions) override {
    if (full) throw Error("the disk is full");
    if (beforeCommit) std::exchange(beforeCommit, nullptr)();
    return real_.commit(expected, state, revisions);
  }
  std::vector<Revision> revisions(std::int64_t upTo, std::size_t limit) override {
    return real_.revisions(upTo, limit);
  }
  bool shared() const override { return fleet; }

  bool full = false;
  bool fleet = false;
  std::function<void()> beforeCommit;

private:
  storage::Storage storage_;
  Store& real_ = storage_.policyStore();
};

struct Gateway {
  explicit Gateway(Store& store, const std::string& file = fileWith("10/min"))
      : control(store), started(reload(file)) {}

  Result reload(const std::string& file) {
    return control.mergeFile(readConfig({file, "a.toml"}).tree, "a.toml", kNoon);
  }
  Result run(decltype(Command::action) action) {
    return control.execute({.action = std::move(action), .actor = "ops"}, kNoon);
  }
  Result edit(const std::string& patch) { return run(Patch{toml(patch)}); }
  Result remove(const Path& path) { return run(Patch{patchAt(path, nullptr)}); }

  const Policy& policy() const { return *control.current()->policy; }
  const Tenant& acme() const { return policy().tenants.at("acme"); }
  std::int64_t rpm() const { return acme().limits.at(0).quota.amount; }
  bool refusesForGood(std::string_view key) const {
    return policy().revokedKeys.contains(sha256Hex(key));
  }

  Control control;
  Result started;
};

struct OneGateway {
  TestStore store;
  Gateway gateway{store};
};

}  // namespace

TEST_CASE_METHOD(OneGateway, "an edit is a revision with its time, actor, note and diff") {
  std::vector<std::int64_t> announced;
  gateway.control.onChange = [&](const CurrentPtr& now) { announced.push_back(now->revision); };
  const Command command{Patch{toml("tenants.acme.limits.rpm.requests = '20/min'")}, "ops",
                        "more\nroom \xff"};
  CHECK(gateway.control.execute(command, kNoon + 1s).revision == 2);
  CHECK(gateway.control.execute(command, kNoon).status == Status::Unchanged);
  CHECK(gateway.rpm() == 20);
  CHECK(announced == std::vector<std::int64_t>{2});

  const Revision revision = gateway.control.revisions(1).at(0);
  CHECK(revision.time == kNoon + 1s);
  CHECK(revision.actor == "ops");
  CHECK(revision.note == "more room \ufffd");
  CHECK(describe(revision.changes().at(0)) ==
        R"(~ tenants.acme.limits.rpm.requests: "10/min" -> "20/min")");
  CHECK(revision.touches({"tenants", "acme", "limits", "rpm"}));
  CHECK_FALSE(revision.touches({"tenants", "acme", "keys"}));
  CHECK(fromJson<Revision>(toJson(revision)) == revision);
}

TEST_CASE_METHOD(OneGateway, "an edit that is stale, invalid or not stored changes nothing") {
  const Patch weight{toml("tenants.acme.weight = 2")};
  CHECK(gateway.control.execute({.action = weight, .ifMatch = 7}, kNoon).status == Status::Stale);
  CHECK(gateway.edit("gateway.listen = ':1'").status == Status::Invalid);

  const Result invalid = fromJson<Result>(toJson(gateway.edit("tenants.acme.wieght = 2")));
  CHECK(invalid.status == Status::Invalid);
  CHECK(invalid.problems.at(0).path == Path{"tenants", "acme", "wieght"});

  store.full = true;
  const Result notStored = gateway.run(MakeKey{"acme", "new"});
  CHECK(notStored.status == Status::NotStored);
  CHECK_THAT(notStored.message, hasText("the disk is full"));
  CHECK(notStored.key.empty());

  CHECK(gateway.control.dryRun({weight}).outcome->policy->tenants.at("acme").weight == 2);
  CHECK(gateway.control.current()->revision == 1);
  store.full = false;
  CHECK(gateway.control.execute({.action = weight, .ifMatch = 1}, kNoon).revision == 2);
}

TEST_CASE_METHOD(OneGateway, "undo keeps later, unrelated edits") {
  gateway.edit("tenants.acme.limits.rpm.requests = '20/min'\nlimits.a.concurrency = 1");
  gateway.edit("tenants.acme.limits.rpm.burst = 4\nlimits.b.concurrency = 2");
  CHECK(gateway.run(Undo{2}).revision == 4);
  CHECK(gateway.acme().limits.at(0).quota == Quota{Algorithm::TokenBucket, 10, 1min, 4});
  REQUIRE(gateway.policy().limits.size() == 1);
  CHECK(gateway.policy().limits[0].name == "b");
  CHECK(gateway.run(Undo{2}).status == Status::Unchanged);
  CHECK(gateway.run(Undo{9}).status == Status::NotFound);
  CHECK(gateway.run(Undo{1}).status == Status::Conflict);
}

TEST_CASE_METHOD(OneGateway, "undo stops where a later edit is in the way") {
  gateway.edit("tenants.beta.limits.rpm.requests = '1/min'");
  gateway.run(MakeKey{"beta", "app"});
  const Result result = gateway.run(Undo{2});
  CHECK(result.status == Status::Conflict);
  CHECK_THAT(result.message, hasText("tenants.beta"));
  CHECK(gateway.policy().tenants.at("beta").limits.size() == 1);
}

TEST_CASE_METHOD(OneGateway, "repeated undo walks back, and an undo can be undone") {
  gateway.edit("tenants.acme.limits.rpm.requests = '20/min'");
  gateway.edit("tenants.acme.limits.rpm.requests = '30/min'");
  gateway.run(Undo{gateway.run(Undo{}).revision});
  CHECK(gateway.rpm() == 30);
  gateway.run(Undo{});
  CHECK(gateway.rpm() == 20);
  gateway.run(Undo{});
  CHECK(gateway.rpm() == 10);
  CHECK(gateway.run(Undo{}).status == Status::NotFound);
}

TEST_CASE_METHOD(OneGateway, "live edits outlast restarts and changes elsewhere in the file") {
  gateway.edit("tenants.acme.limits.rpm.requests = '20/min'\ntenants.acme.weight = 0.3");
  Gateway restarted(store);
  CHECK(restarted.started.status == Status::Unchanged);
  CHECK(restarted.rpm() == 20);

  CHECK(restarted.reload(fileWith("10/min", "priority = 'batch'")).notices.empty());
  CHECK(restarted.acme().priority == Priority::Batch);
  CHECK(restarted.rpm() == 20);

  CHECK_THAT(restarted.reload(fileWith("50/min")).notices.at(0), hasText("limits.rpm.requests"));
  CHECK(restarted.rpm() == 50);
  CHECK(restarted.acme().priority == Priority::Standard);
  CHECK(restarted.acme().weight == 0.3);

  restarted.reload(fileWith("10/min"));
  CHECK(restarted.rpm() == 10);
}

TEST_CASE_METHOD(OneGateway, "a file that makes an invalid result waits until it does not") {
  gateway.edit("tenants.open.anonymous = true");
  const std::string file = fileWith("99/min", "anonymous = true");
  CHECK(gateway.reload(file).status == Status::Invalid);
  CHECK(gateway.rpm() == 10);
  gateway.remove({"tenants", "open"});
  CHECK(gateway.reload(file).status == Status::Done);
  CHECK(gateway.rpm() == 99);
}

TEST_CASE_METHOD(OneGateway, "a file change that was in force already is not applied again") {
  gateway.edit("tenants.acme.limits.rpm.requests = '20/min'");
  gateway.reload(fileWith("20/min"));
  gateway.edit("tenants.acme.limits.rpm.requests = '30/min'");
  CHECK(Gateway(store, fileWith("20/min")).rpm() == 30);
}

TEST_CASE_METHOD(OneGateway, "a new key is shown once and only its hash is kept") {
  const std::string key = gateway.run(MakeKey{"acme", "app", Priority::Batch}).key;
  CHECK(hasSluiceShape(key));
  CHECK(gateway.acme().keys.at("app").sha256 == sha256Hex(key));
  CHECK(gateway.acme().keys.at("app").priority == Priority::Batch);
  CHECK_THAT(encode(*store.loadIfNewer(0)) + toJson(store.revisions(2, 1).at(0)), !hasText(key));
  CHECK(gateway.run(MakeKey{"acme", "app"}).status == Status::Conflict);
  CHECK(gateway.run(MakeKey{"acme", "a b"}).status == Status::Invalid);
  CHECK(gateway.run(MakeKey{"nobody", "app"}).status == Status::NotFound);
  CHECK(gateway.run(RevokeKey{"acme", "other"}).status == Status::NotFound);
}

TEST_CASE_METHOD(OneGateway, "applying a file keeps live keys, and a plain replace does not") {
  const std::string key = gateway.run(MakeKey{"acme", "app"}).key;
  gateway.run(Replace{toml("tenants.acme.weight = 2"), true});
  CHECK(gateway.acme().keys.contains("app"));
  CHECK(valueAt(gateway.control.current()->tree, {"tenants", "acme", "keys", "app"}) != nullptr);
  CHECK(gateway.acme().limits.empty());
  CHECK(gateway.refusesForGood("web"));

  gateway.run(Replace{toml("tenants.acme.weight = 2")});
  CHECK(gateway.acme().keys.empty());
  CHECK(gateway.refusesForGood(key));
}

TEST_CASE_METHOD(OneGateway, "nothing revives a revoked key") {
  const Tree original = gateway.control.current()->tree;
  const Path web = {"tenants", "acme", "keys", "web"};
  switch (GENERATE(0, 1, 2)) {
    case 0: gateway.run(RevokeKey{"acme", "web"}); break;
    case 1: gateway.remove(web); break;
    default: gateway.reload("tenants.acme.limits.rpm.requests = '10/min'");
  }
  const auto staysDead = [&](const Result& result) {
    CAPTURE(result.message);
    CHECK_FALSE(gateway.acme().keys.contains("web"));
    CHECK(valueAt(gateway.control.current()->tree, web) == nullptr);
    CHECK(gateway.refusesForGood("web"));
    return result;
  };
  CHECK_THAT(staysDead(gateway.run(Undo{2})).message, hasText("never comes back"));
  CHECK_THAT(staysDead(gateway.run(Replace{original, true})).notices.at(0), hasText("revoked"));
  staysDead(gateway.run(Replace{original}));
  gateway.reload("");
  staysDead(gateway.reload(fileWith("20/min")));
  gateway.edit(fmt::format("tenants.other.keys.k.sha256 = '{}'", sha256Hex("web")));
  CHECK(gateway.policy().tenants.at("other").keys.empty());
  CHECK(Gateway(store, fileWith("30/min")).refusesForGood("web"));
}

TEST_CASE_METHOD(OneGateway, "a revoked key in a file does not push out its successor") {
  CHECK_THAT(gateway.run(RevokeKey{"acme", "web"}).notices.at(0), hasText("delete it there"));
  const std::string key = gateway.run(MakeKey{"acme", "web"}).key;
  gateway.run(Replace{toml(fileWith("20/min")), true});
  CHECK(gateway.acme().keys.at("web").sha256 == sha256Hex(key));
}

TEST_CASE_METHOD(OneGateway, "a removed tenant's keys are refused until it comes back") {
  gateway.remove({"tenants", "acme"});
  CHECK(gateway.refusesForGood("web"));
  gateway.run(Undo{});
  CHECK(gateway.acme().keys.contains("web"));
  CHECK_FALSE(gateway.refusesForGood("web"));
}

TEST_CASE_METHOD(OneGateway, "edits that race on two gateways are both kept") {
  Gateway other(store);
  store.beforeCommit = [&] { other.edit("tenants.acme.weight = 2"); };
  CHECK(gateway.edit("tenants.acme.priority = 'batch'").revision == 3);
  CHECK(other.control.catchUp());
  CHECK(other.acme().weight == 2);
  CHECK(other.acme().priority == Priority::Batch);
  CHECK_FALSE(other.control.catchUp());

  store.beforeCommit = [&] { other.edit("tenants.acme.weight = 3"); };
  const Command guarded{.action = Patch{toml("tenants.acme.weight = 4")}, .ifMatch = 3};
  CHECK(gateway.control.execute(guarded, kNoon).status == Status::Stale);
  CHECK(gateway.acme().weight == 3);
}

TEST_CASE_METHOD(OneGateway, "in a fleet an older file follows the store, and a rollback applies") {
  store.fleet = true;
  gateway.reload(fileWith("20/min"));
  const Gateway lagging(store, fileWith("10/min"));
  CHECK(lagging.rpm() == 20);
  CHECK_THAT(lagging.started.notices.at(0), hasText("follows the store"));
  gateway.reload(fileWith("10/min"));
  CHECK(gateway.rpm() == 10);
}

TEST_CASE("a state in a newer format is refused") {
  CHECK_THROWS_WITH(decodeState(R"({"format": 2})"), hasText("has format 2"));
}

}  // namespace sluice::control
