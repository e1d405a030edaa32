#include "control/key_rules.hpp"

#include <unordered_set>

#include <fmt/format.h>

namespace sluice::control {
namespace {

template <class Visit>
void forEachKeyOf(const Policy& policy, const Visit& visit) {
  for (const auto& [tenantName, tenant] : policy.tenants) {
    for (const auto& [name, key] : tenant.keys) visit(tenantName, name, key);
  }
}

std::unordered_set<std::string> hashesIn(const Policy& policy) {
  std::unordered_set<std::string> hashes;
  forEachKeyOf(policy,
               [&](const auto&, const auto&, const Key& key) { hashes.insert(key.sha256); });
  return hashes;
}

/// Changes the proposed tree and its resolved policy in step.
class Amendment {
public:
  Amendment(Proposal& proposal, Policy& next, const State& state, const Policy& now)
      : proposal_(proposal), next_(next), state_(state), now_(now), proposed_(hashesIn(next)) {}

  void dropRevokedKeys() {
    std::vector<std::pair<std::string, std::string>> revoked;
    forEachKeyOf(next_, [&](const std::string& tenant, const std::string& name, const Key& key) {
      if (state_.keys.revoked.contains(key.sha256)) revoked.emplace_back(tenant, name);
    });
    for (const auto& [tenant, name] : revoked) {
      notify(tenant, name, "was revoked, and a revoked key never comes back; make a new one");
      remove(tenant, name);
      // A dead key does not push out the one that has since taken its name.
      if (const Key* successor = currentKey(tenant, name);
          successor != nullptr && !proposed_.contains(successor->sha256)) {
        keep(tenant, name);
      }
    }
  }

  void keepLiveKeys() {
    forEachKeyOf(now_, [&](const std::string& tenant, const std::string& name, const Key& key) {
      if (!state_.keys.madeLive.contains(key.sha256) || proposed_.contains(key.sha256)) return;
      const Tenant* owner = next_.tenant(tenant);
      if (!owner) {
        notify(tenant, name, "was made live, and goes with its tenant");
      } else if (owner->keys.contains(name)) {
        notify(tenant, name, "was made live, and the file's key of that name replaces it");
      } else {
        keep(tenant, name);
      }
    });
  }

private:
  const Key* currentKey(const std::string& tenant, const std::string& name) const {
    const Tenant* owner = now_.tenant(tenant);
    if (!owner) return nullptr;
    const auto key = owner->keys.find(name);
    return key == owner->keys.end() ? nullptr : &key->second;
  }

  Tree& tableOf(const std::string& tenant) {
    return proposal_.tree.at("tenants").at(tenant).as_object();
  }

  void keep(const std::string& tenant, const std::string& name) {
    const Key& key = *currentKey(tenant, name);
    next_.tenants.at(tenant).keys[name] = key;
    proposed_.insert(key.sha256);
    Tree& keys = tableOf(tenant).emplace("keys", Tree()).first->value().as_object();
    keys[name] = *valueAt(state_.policy, {"tenants", tenant, "keys", name});
  }

  void remove(const std::string& tenant, const std::string& name) {
    next_.tenants.at(tenant).keys.erase(name);
    Tree& keys = tableOf(tenant).at("keys").as_object();
    keys.erase(name);
    if (keys.empty() && valueAt(state_.policy, {"tenants", tenant, "keys"}) == nullptr) {
      tableOf(tenant).stable_erase("keys");
    }
  }

  void notify(const std::string& tenant, const std::string& name, std::string_view what) {
    proposal_.notices.push_back(
        fmt::format("{} {}", formatPath({"tenants", tenant, "keys", name}), what));
  }

  Proposal& proposal_;
  Policy& next_;
  const State& state_;
  const Policy& now_;
  std::unordered_set<std::string> proposed_;
};

}  // namespace

KeyHistory applyKeyRules(Proposal& proposal, Policy& next, const State& state, const Policy& now) {
  Amendment amendment(proposal, next, state, now);
  amendment.dropRevokedKeys();
  if (proposal.keepsLiveKeys) amendment.keepLiveKeys();

  KeyHistory history = state.keys;
  const auto before = hashesIn(now);
  const auto after = hashesIn(next);
  forEachKeyOf(now, [&](const std::string& tenant, const std::string&, const Key& key) {
    if (after.contains(key.sha256)) return;
    if (next.tenants.contains(tenant)) {
      history.revoked.insert(key.sha256);
      history.madeLive.erase(key.sha256);
    } else {
      history.retired.insert(key.sha256);
    }
  });
  for (const std::string& hash : after) {
    if (before.contains(hash)) continue;
    const bool returns = history.retired.erase(hash) > 0;
    if (proposal.addsLiveKeys && !returns) history.madeLive.insert(hash);
  }
  return history;
}

Hashes formerKeys(const KeyHistory& history) {
  Hashes hashes = history.revoked;
  hashes.insert(history.retired.begin(), history.retired.end());
  return hashes;
}

}  // namespace sluice::control
