#include "policy/document.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include <boost/json/stream_parser.hpp>
#include <fmt/format.h>
#include <toml++/toml.h>

#include "base/chars.hpp"
#include "base/file.hpp"
#include "base/utf8.hpp"

namespace sluice {
namespace {

constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20;

int lineOf(const toml::source_region& source) {
  return static_cast<int>(source.begin.line);
}

/// Whether a number is written like 20.000, which is twenty thousand in much of the world.
bool endsInThreeZeros(const toml::value<double>& number) {
  const auto length = number.source().end.column - number.source().begin.column;
  return *number == std::floor(*number) && *number >= 1 && *number < 1000 &&
         fmt::formatted_size("{:.3f}", *number) == length;
}

boost::json::value fromToml(const toml::node& node);

/// toml++ keeps keys sorted; the tree keeps them as they were written.
Tree fromToml(const toml::table& table) {
  std::vector<std::pair<const toml::key*, const toml::node*>> members;
  members.reserve(table.size());
  for (const auto& [key, node] : table) members.emplace_back(&key, &node);
  std::sort(members.begin(), members.end(), [](const auto& a, const auto& b) {
    return a.first->source().begin < b.first->source().begin;
  });
  Tree tree(members.size());
  for (const auto& [key, node] : members) tree.emplace(key->str(), fromToml(*node));
  return tree;
}

boost::json::value fromToml(const toml::node& node) {
  return node.visit([](const auto& value) -> boost::json::value {
    using Node = decltype(value);
    if constexpr (toml::is_table<Node>) {
      return fromToml(value);
    } else if constexpr (toml::is_array<Node>) {
      boost::json::array array;
      for (const toml::node& element : value) array.push_back(fromToml(element));
      return array;
    } else if constexpr (toml::is_string<Node>) {
      return boost::json::string(*value);
    } else if constexpr (toml::is_floating_point<Node>) {
      // As text it reaches the field's own parser, which knows whether it is in doubt.
      if (endsInThreeZeros(value)) return boost::json::string(fmt::format("{:.3f}", *value));
      return boost::json::value(*value);
    } else if constexpr (toml::is_integer<Node> || toml::is_boolean<Node>) {
      return boost::json::value(*value);
    } else {
      std::ostringstream dateOrTime;
      dateOrTime << *value;
      return boost::json::string(dateOrTime.str());
    }
  });
}

/// The line of the deepest part of `path` that is in the file.
int lineAt(const toml::table& root, const Path& path) {
  const toml::node* node = &root;
  for (const std::string& key : path) {
    const toml::node* child = nullptr;
    if (const auto* table = node->as_table()) child = table->get(key);
    if (const auto* array = node->as_array()) child = array->get(std::strtoul(key.c_str(), {}, 10));
    if (child == nullptr) break;
    node = child;
  }
  return std::max(1, lineOf(node->source()));
}

std::string_view lineNumbered(std::string_view text, int number) {
  for (; number > 1 && text.find('\n') != std::string_view::npos; --number) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return text.substr(0, text.find('\n'));
}

/// The likely cause of a syntax error, where the parser's words would not lead a person to it.
std::string_view syntaxHint(std::string_view line, std::string_view message) {
  const auto has = [line](std::string_view part) { return line.find(part) != line.npos; };
  if (has("\u201c")) return R"(; this line has curly quotes, where TOML needs straight ones ("))";
  if (has("\u00a0")) return "; this line has a no-break space, where TOML needs a plain one";
  if (has("{") && !has("}")) return "; a table in braces stays on one line";
  if (message.ends_with("'*'")) return R"(; a pattern goes in quotes, as in [models."gpt-4o*"])";
  if (has("=") && !has("\"")) return R"(; text, rates and durations go in quotes, such as "8s")";
  return "";
}

std::string syntaxMessage(const toml::parse_error& error, std::string_view text) {
  constexpr std::string_view preamble = "Error while parsing";
  std::string message(error.description());
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      text.find('\0') != std::string_view::npos || message.find("utf-8") != std::string::npos) {
    return "the file is not in UTF-8; save it in that encoding";
  }
  if (message.starts_with(preamble)) message.replace(0, preamble.size(), "cannot read this");
  return message.append(syntaxHint(lineNumbered(text, lineOf(error.source())), message));
}

/// toml++ bounds nested brackets but not dotted keys, and recurses on both.
void refuseEndlessKeys(std::string_view text, std::string_view name) {
  constexpr int maxParts = 200;
  int line = 1;
  int parts = 0;
  char previous = 0;
  for (const char c : text) {
    if (c == '\n') ++line;
    if (c == '\n' || c == '=' || c == ',') parts = 0;
    if (std::exchange(previous, c) != '.' && c == '.' && ++parts > maxParts) {
      throw Invalid({{{}, fmt::format("a key has at most {} parts", maxParts), line}}, name);
    }
  }
}

bool isJsonText(std::string_view text) {
  return chars::trim(text).starts_with('{');
}

Tree parseJsonText(std::string_view text, std::string_view name) {
  boost::json::stream_parser parser;
  boost::system::error_code error;
  const std::size_t read = parser.write(text, error);
  if (!error) parser.finish(error);
  if (!error) return std::move(parser.release().as_object());
  const auto line = 1 + std::ranges::count(text.substr(0, read), '\n');
  throw Invalid({{{}, "not valid JSON: " + error.message(), static_cast<int>(line)}}, name);
}

Tree parseTomlText(std::string_view text, std::string_view name) {
  refuseEndlessKeys(text, name);
  try {
    return fromToml(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw Invalid({{{}, syntaxMessage(error, text), std::max(1, lineOf(error.source()))}}, name);
  }
}

}  // namespace

Document::Document(std::string text, std::string name)
    : text_(std::move(text)), name_(std::move(name)) {
  text_ = std::string(withoutByteOrderMark(text_));
  tree_ = isJsonText(text_) ? parseJsonText(text_, name_) : parseTomlText(text_, name_);
}

Document Document::load(const std::filesystem::path& file) {
  Document document(readFile(file, kMaxFileBytes), file.string());
  // What a failed export or a write under way leaves behind must not wipe a running policy.
  if (document.tree().empty()) document.reject({{{}, "the file is empty"}});
  return document;
}

void Document::reject(std::vector<Problem> problems) const {
  // Parsing again here spares every valid file a map of its lines.
  if (!isJsonText(text_)) {
    const toml::table root = toml::parse(text_);
    for (Problem& problem : problems) problem.line = lineAt(root, problem.path);
    std::ranges::stable_sort(problems, {}, &Problem::line);
  }
  throw Invalid(std::move(problems), name_);
}

}  // namespace sluice
