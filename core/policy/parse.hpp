#pragma once

#include <string_view>

#include <boost/json/fwd.hpp>

#include "policy/policy.hpp"

namespace sluice {

/// The policy in a config file's text. Throws Invalid.
PolicyPtr parsePolicy(std::string_view toml);

/// Validates and resolves a policy tree, in which a setting is an error. Throws Invalid.
Policy resolvePolicy(const boost::json::object& tree);

}  // namespace sluice
