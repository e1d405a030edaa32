#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

namespace sluice {

/// A fault whose message names the cause in words that a user can act on. Thrown at start and by
/// commands; on the request path faults are values.
class Error : public std::runtime_error {
public:
  explicit Error(std::string message) : runtime_error(withoutNul(std::move(message))) {}

private:
  /// A message may quote a user's text, and `what` would end at a NUL in it.
  static std::string withoutNul(std::string text) {
    std::ranges::replace(text, '\0', '?');
    return text;
  }
};

}  // namespace sluice
