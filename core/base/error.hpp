#pragma once

#include <stdexcept>

namespace sluice {

/// A fault whose message names the cause in words that a user can act on. Thrown at start and by
/// commands; on the request path faults are values.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

}  // namespace sluice
