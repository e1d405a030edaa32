#include "policy/export.hpp"

#include <cmath>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/quote.hpp"

namespace sluice {
namespace {

/// A value that is neither a table nor a list. JSON and TOML spell these alike.
std::string spellScalar(const boost::json::value& value) {
  if (value.is_string()) return quote(value.get_string());
  if (!value.is_double()) return boost::json::serialize(value);
  return std::isfinite(value.get_double()) ? fmt::format("{}", value.get_double()) : "null";
}

class JsonWriter {
public:
  explicit JsonWriter(JsonLayout layout) : indented_(layout == JsonLayout::Indented) {}

  void write(const boost::json::value& value) {
    if (value.is_object()) return write(value.get_object());
    if (value.is_array()) {
      return list('[', ']', value.get_array(), [this](const auto& element) { write(element); });
    }
    text += spellScalar(value);
  }

  void write(const Tree& tree) {
    list('{', '}', tree, [this](const auto& member) {
      text += quote(member.key());
      text += indented_ ? ": " : ":";
      write(member.value());
    });
  }

  std::string text;

private:
  template <class Items, class WriteItem>
  void list(char open, char close, const Items& items, const WriteItem& writeItem) {
    text += open;
    ++depth_;
    for (const auto& item : items) {
      if (&item != &*items.begin()) text += ',';
      newLine();
      writeItem(item);
    }
    --depth_;
    if (!items.empty()) newLine();
    text += close;
  }

  void newLine() {
    if (indented_) text.append("\n").append(2 * depth_, ' ');
  }

  bool indented_;
  std::size_t depth_ = 0;
};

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
  if (!value.is_object()) return spellScalar(value);
  for (const auto& member : value.get_object()) {
    add(chars::spellKey(member.key()) + " = " + toInlineToml(member.value()));
  }
  return items.empty() ? "{}" : "{ " + items + " }";
}

std::string toJsonText(const boost::json::value& value, JsonLayout layout) {
  JsonWriter writer(layout);
  writer.write(value);
  return std::move(writer.text);
}

std::string toJsonText(const Tree& tree, JsonLayout layout) {
  JsonWriter writer(layout);
  writer.write(tree);
  return std::move(writer.text);
}

}  // namespace sluice
