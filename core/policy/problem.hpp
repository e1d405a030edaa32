#pragma once

#include <string>
#include <vector>

#include <boost/describe/class.hpp>

#include "base/error.hpp"
#include "policy/path.hpp"

namespace sluice {

struct Problem {
  Path path;
  std::string message;
  int line = 0;  ///< 0 where there is no file
};
BOOST_DESCRIBE_STRUCT(Problem, (), (path, message))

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
