#include "json/text.hpp"

#include <cmath>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/quote.hpp"

namespace sluice {
namespace {

/// Boost.JSON itself would write 0.05 as 5E-2.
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

  void write(const boost::json::object& tree) {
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

}  // namespace

boost::json::value parseJson(std::string_view text) {
  boost::system::error_code error;
  auto json = boost::json::parse(
      text, error, boost::json::make_shared_resource<boost::json::monotonic_resource>(text.size()));
  if (error) throw Error(fmt::format("not valid JSON: {}", error.message()));
  return json;
}

std::string toJsonText(const boost::json::value& value, JsonLayout layout) {
  JsonWriter writer(layout);
  writer.write(value);
  return std::move(writer.text);
}

std::string toJsonText(const boost::json::object& tree, JsonLayout layout) {
  JsonWriter writer(layout);
  writer.write(tree);
  return std::move(writer.text);
}

}  // namespace sluice
