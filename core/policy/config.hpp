#pragma once

#include "policy/document.hpp"
#include "policy/policy.hpp"
#include "policy/settings.hpp"
#include "policy/table.hpp"

namespace sluice {

/// A whole file, validated.
struct Config {
  Settings settings;
  Tree tree;  ///< the policy alone, as written, with `version`
  PolicyPtr policy;
};

/// Throws Invalid with every problem in the file. `more` reads the further top-level tables of a
/// file that is more than a config, such as a scenario.
Config readConfig(const Document& document, const Table::Reader& more = {});

/// What `--upstream URL` runs on: one anonymous tenant, with every limit in shadow. The upstream's
/// key comes from SLUICE_UPSTREAM_KEY if that is set. Throws an Error for a bad URL.
Config starterConfig(std::string_view upstreamUrl);

/// Validates and resolves a policy tree, in which a setting is an error. Throws Invalid.
Policy resolvePolicy(const Tree& tree);

}  // namespace sluice
