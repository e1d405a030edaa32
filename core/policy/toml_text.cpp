#include "policy/toml_text.hpp"

#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/quote.hpp"
#include "json/text.hpp"

namespace sluice {
namespace {

/// Tables that get a [header]: the top ones, each plan, model and tenant, and their collections.
/// What is left, such as a limit or a price, fits on a line.
bool getsHeader(const Path& path, const boost::json::value& value) {
  if (!value.is_object()) return false;
  if (path.size() == 2) return path[0] != "limits" && path[0] != "queue";
  return path.size() == 1 ||
         (path.size() == 3 && (path[2] == "limits" || path[2] == "keys" || path[2] == "users"));
}

void writeSection(const Tree& table, Path& path, std::string& out) {
  std::string lines;
  std::string sections;
  for (const auto& member : table) {
    path.emplace_back(member.key());
    if (getsHeader(path, member.value())) {
      writeSection(member.value().get_object(), path, sections);
    } else {
      lines +=
          fmt::format("{} = {}\n", chars::spellKey(member.key()), toInlineToml(member.value()));
    }
    path.pop_back();
  }
  if (!path.empty() && (!lines.empty() || sections.empty())) {
    out += fmt::format("\n[{}]\n", formatPath(path));
  }
  out += lines;
  out += sections;
}

}  // namespace

std::string toToml(const Tree& policy) {
  Path path;
  std::string text;
  writeSection(policy, path, text);
  return text;
}

std::string toInlineToml(const boost::json::value& value) {
  std::string items;
  const auto add = [&items](const std::string& item) {
    items += items.empty() ? item : ", " + item;
  };
  if (value.is_array()) {
    for (const auto& element : value.get_array()) add(toInlineToml(element));
    return "[" + items + "]";
  }
  if (!value.is_object()) return toJsonText(value);  // the two spell these alike
  for (const auto& member : value.get_object()) {
    add(chars::spellKey(member.key()) + " = " + toInlineToml(member.value()));
  }
  return items.empty() ? "{}" : "{ " + items + " }";
}

}  // namespace sluice
