#include <unordered_map>

#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/instant.hpp"
#include "base/quote.hpp"
#include "policy/document.hpp"
#include "policy/readers.hpp"
#include "policy/spelling.hpp"

namespace sluice {
namespace {

constexpr std::int64_t kMaxOutputTokens = 100'000'000;

void readLane(Table& table, LanePolicy& lane) {
  lane.maxWait = table.duration("max_wait", 0s, 24h).value_or(lane.maxWait);
  lane.minShare = table.number("min_share", 0, 1).value_or(lane.minShare);
}

QueuePolicy readQueue(Table& table) {
  QueuePolicy queue;
  LanePolicy usual;
  readLane(table, usual);
  queue.lanes.fill(usual);
  double promised = 0;
  for (std::size_t i = 0; i < queue.lanes.size(); ++i) {
    table.table(kNames<Priority>[i], [&](Table& lane) { readLane(lane, queue.lanes[i]); });
    if (i != indexOf(Priority::Interactive)) promised += queue.lanes[i].minShare;
  }
  if (promised > 1 + 1e-9) {
    table.fail(fmt::format(
        "the min_share of standard and batch add up to {:g}, which is more than all", promised));
  }
  queue.maxDepth = table.count("max_depth", 0, 10'000'000).value_or(queue.maxDepth);
  queue.maxBytes = table.bytes("max_bytes", 0, kMaxAmount).value_or(queue.maxBytes);
  queue.retryAfter = table.duration("retry_after", 1s, 24h);
  return queue;
}

Price readPrice(Table& table) {
  const auto usd = [&table](std::string_view key) {
    return table.parsed(key, [](std::string_view text) { return parseAmount(text, Unit::Usd); });
  };
  table.require("input");
  const std::int64_t input = usd("input").value_or(0);
  return {.input = input,
          .cachedInput = usd("cached_input").value_or(input),
          .cacheWrite = usd("cache_write").value_or(input),
          .output = usd("output").value_or(input)};
}

Model readModel(Table& table) {
  Model model{.pattern = std::string(table.name())};
  if (model.pattern.empty()) table.fail(R"(a model's pattern cannot be empty; "*" matches all)");
  model.tokenizer = table.choice<TokenizerKind>("tokenizer");
  model.defaultMaxTokens =
      table.count("default_max_tokens", 1, kMaxOutputTokens).value_or(model.defaultMaxTokens);
  model.reserveOutput = table.count("reserve_output", 0, kMaxOutputTokens);
  table.table("price", [&](Table& price) { model.price = readPrice(price); });
  return model;
}

Boost readBoost(Table& table) {
  table.require("factor");
  table.require("until");
  return {table.number("factor", 0.001, 1000).value_or(1),
          table.parsed("until", parseInstant).value_or(Time())};
}

/// The message leaves the text out, since it may be the key itself.
std::string parseDigest(std::string_view text) {
  std::string digest = chars::lower(chars::trim(text));
  if (digest.size() != 64 || digest.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error("must be the key's SHA-256 as 64 hex digits, from: printf %s \"$KEY\" | sha256sum");
  }
  return digest;
}

class PolicyReader {
public:
  explicit PolicyReader(std::span<const std::string_view> upstreams) : upstreams_(upstreams) {}

  Policy read(Table& top) && {
    if (top.count("version").value_or(1) != 1) {
      top.fail("version", "this release of Sluice reads version = 1");
    }
    top.table("queue", [&](Table& table) { policy_.queue = readQueue(table); });
    for (Limit& limit : readLimits(top, {}, upstreams_)) {
      (limit.per == Per::Global ? policy_.limits : policy_.everyTenant).push_back(std::move(limit));
    }
    top.eachNamed("plans", [&](Table& table) { readPlan(table); });
    top.eachNamed("models", [&](Table& table) { policy_.models.push_back(readModel(table)); });
    std::ranges::sort(policy_.models, moreSpecific, &Model::pattern);
    top.eachNamed("tenants",
                  [&](Table& table) { policy_.tenants.emplace(table.name(), readTenant(table)); });
    return std::move(policy_);
  }

private:
  void readPlan(Table& table) {
    requirePlainName(table);
    policy_.plans.emplace(
        table.name(),
        readLimits(table, {Origin::Kind::Plan, std::string(table.name())}, upstreams_));
    planNames_.push_back(table.name());
  }

  /// Sets `name` from the table's `plan`, and gives that plan's limits.
  std::vector<Limit> readPlanChoice(Table& table, std::string& name) const {
    const auto written = table.text("plan");
    if (!written) return {};
    name = *written;
    if (const auto plan = policy_.plans.find(name); plan != policy_.plans.end())
      return plan->second;
    table.fail("plan", fmt::format("there is no plan {}{}", chars::excerpt(name),
                                   planNames_.size() <= 100 ? didYouMean(name, planNames_) : ""));
    return {};
  }

  Tenant readTenant(Table& table) {
    requirePlainName(table);
    Tenant tenant{.name = std::string(table.name()), .limits = policy_.everyTenant};
    overlay(tenant.limits, readPlanChoice(table, tenant.plan));
    overlay(tenant.limits, readLimits(table, {Origin::Kind::Tenant, tenant.name}, upstreams_));
    tenant.weight = table.number("weight", 0.001, 1'000'000).value_or(tenant.weight);
    tenant.priority = table.choice<Priority>("priority").value_or(tenant.priority);
    tenant.anonymous = table.flag("anonymous").value_or(false);
    tenant.trustUserId = table.flag("trust_user_id").value_or(false);
    tenant.suspended = table.flag("suspended").value_or(false);
    tenant.reserveOutput = table.count("reserve_output", 0, kMaxOutputTokens);
    table.table("boost", [&](Table& boost) { tenant.boost = readBoost(boost); });
    table.eachNamed(
        "keys", [&](Table& key) { tenant.keys.emplace(key.name(), readKey(key, table.name())); });
    table.eachNamed("users",
                    [&](Table& user) { tenant.users.emplace(user.name(), readUser(user)); });

    if (tenant.anonymous && anonymous_.empty()) {
      anonymous_ = table.name();
    } else if (tenant.anonymous) {
      table.fail("anonymous", fmt::format("only one tenant can be anonymous, and {} is already",
                                          quote(anonymous_)));
    }
    return tenant;
  }

  Key readKey(Table& table, std::string_view tenant) {
    requirePlainName(table);
    Key key{.priority = table.choice<Priority>("priority")};
    if (!table.require("sha256")) return key;
    key.sha256 = table.parsed("sha256", parseDigest).value_or("");
    const auto [owner, isNew] = keyOwners_.try_emplace(key.sha256, tenant, table.name());
    if (!isNew && !key.sha256.empty()) {
      table.fail("sha256", fmt::format("this is the same key as tenants.{}.keys.{}",
                                       chars::spellKey(owner->second.first),
                                       chars::spellKey(owner->second.second)));
    }
    return key;
  }

  User readUser(Table& table) const {
    if (table.name().empty()) table.fail("a user's id cannot be empty");
    User user{.blocked = table.flag("blocked").value_or(false)};
    user.limits = readPlanChoice(table, user.plan);
    std::erase_if(user.limits, [](const Limit& limit) { return limit.per != Per::User; });
    overlay(user.limits,
            readLimits(table, {Origin::Kind::User, std::string(table.name())}, upstreams_));
    return user;
  }

  // Views lead into the tree.
  std::span<const std::string_view> upstreams_;
  Policy policy_;
  std::vector<std::string_view> planNames_;
  std::string_view anonymous_;
  std::unordered_map<std::string, std::pair<std::string_view, std::string_view>> keyOwners_;
};

}  // namespace

Policy readPolicy(Table& top, std::span<const std::string_view> upstreams) {
  return PolicyReader(upstreams).read(top);
}

}  // namespace sluice
