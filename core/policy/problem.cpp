#include "policy/problem.hpp"

#include <fmt/format.h>

namespace sluice {
namespace {

std::string listProblems(const std::vector<Problem>& problems, std::string_view file) {
  std::string text;
  for (const Problem& problem : problems) {
    if (!text.empty()) text += '\n';
    if (problem.line > 0) {
      text += fmt::format("{}:{}: ", file, problem.line);
    } else if (!file.empty()) {
      text += fmt::format("{}: ", file);
    }
    if (!problem.path.empty()) text += formatPath(problem.path) + ": ";
    text += problem.message;
  }
  return text;
}

}  // namespace

Invalid::Invalid(std::vector<Problem> problems, std::string_view file)
    : Error(listProblems(problems, file)), problems_(std::move(problems)) {}

}  // namespace sluice
