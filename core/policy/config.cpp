#include "policy/config.hpp"

#include "base/environment.hpp"
#include "policy/readers.hpp"

namespace sluice {

namespace embedded {
std::string_view starterPolicy();
}

Config readConfig(const Document& document, const Table::Reader& more) {
  Config config;
  auto problems = Table::read(document.tree(), [&](Table& top) {
    config.settings = readSettings(top, std::filesystem::path(document.name()).parent_path());
    std::vector<std::string_view> upstreams;
    upstreams.reserve(config.settings.upstreams.size());
    for (const auto& upstream : config.settings.upstreams) upstreams.emplace_back(upstream.name);
    config.policy = std::make_shared<const Policy>(readPolicy(top, upstreams));
    if (more) more(top);
  });
  if (!problems.empty()) document.reject(std::move(problems));

  config.tree["version"] = 1;
  for (const std::string_view key : kPolicyKeys) {
    if (const auto* value = document.tree().if_contains(key)) config.tree[key] = *value;
  }
  return config;
}

Config starterConfig(std::string_view upstreamUrl) {
  constexpr const char* keyVariable = "SLUICE_UPSTREAM_KEY";
  Config config = readConfig({std::string(embedded::starterPolicy()), "starter.toml"});
  config.settings.upstreams.push_back(
      {.name = "main",
       .url = parseUpstreamUrl(upstreamUrl),
       .apiKeyEnv = environmentVariable(keyVariable).empty() ? "" : keyVariable});
  return config;
}

Policy resolvePolicy(const Tree& tree) {
  Policy policy;
  auto problems = Table::read(tree, [&](Table& top) {
    policy = readPolicy(top, {});
    for (const std::string_view key : kSettingKeys) {
      if (tree.contains(key) && top.has(key)) {
        top.fail(key, "is a setting, which is read from the config file at start");
      }
    }
  });
  if (!problems.empty()) throw Invalid(std::move(problems));
  return policy;
}

}  // namespace sluice
