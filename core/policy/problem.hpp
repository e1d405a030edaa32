#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "policy/limit.hpp"

namespace sluice {

/// The keys that lead to a place in a tree. An array's element is named by its index.
using Path = std::vector<std::string>;

/// As a dotted TOML key: `models."gpt-4o*".price`.
std::string formatPath(const Path& path);

/// Where a limit was set. `tenant` matters only for a limit set on one of its users.
Path pathOf(const Limit& limit, std::string_view tenant);

struct Problem {
  Path path;
  std::string message;
  int line = 0;  ///< 0 where there is no file
};

/// Everything that is wrong with a file or a policy. `what()` has a line for each problem:
/// `FILE:LINE: path: cause`, or `path: cause` where there is no file.
class Invalid : public Error {
public:
  explicit Invalid(std::vector<Problem> problems, std::string_view file = {});

  const std::vector<Problem>& problems() const { return problems_; }

private:
  std::vector<Problem> problems_;
};

}  // namespace sluice
