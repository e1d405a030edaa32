#pragma once

#include <filesystem>
#include <string>

#include "policy/problem.hpp"
#include "policy/tree.hpp"

namespace sluice {

/// A TOML or JSON text as a tree.
class Document {
public:
  /// Throws Invalid if it is not well formed. A text that starts with `{` is JSON.
  Document(std::string text, std::string name);

  /// Throws an Error if the file cannot be read, holds nothing or is over 64 MiB, too.
  static Document load(const std::filesystem::path& file);

  const Tree& tree() const { return tree_; }
  const std::string& text() const { return text_; }
  const std::string& name() const { return name_; }

  /// Throws Invalid with each problem's line, in the order of the lines.
  [[noreturn]] void reject(std::vector<Problem> problems) const;

private:
  std::string text_;
  std::string name_;
  Tree tree_;
};

}  // namespace sluice
