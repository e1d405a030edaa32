#pragma once

#include <cstdlib>
#include <string>

namespace sluice {

/// Empty if it is not set.
inline std::string environmentVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

}  // namespace sluice
