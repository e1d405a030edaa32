#pragma once

#include "policy/config.hpp"

namespace sluice {

/// The policy in a config file's text. Throws Invalid.
inline PolicyPtr parsePolicy(std::string_view toml) {
  return readConfig({std::string(toml), "policy"}).policy;
}

}  // namespace sluice
