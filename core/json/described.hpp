#pragma once

// JSON both ways for any struct with a BOOST_DESCRIBE_STRUCT. A member `waitP95` is "wait_p95"; a
// Duration's key ends in "_ms"; a Time is RFC 3339; an enum is its name; unknown is null. A reader
// leaves absent members at their defaults and passes over keys that it does not know.

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <boost/describe/members.hpp>
#include <boost/json/value.hpp>
#include <boost/mp11/algorithm.hpp>

#include "base/error.hpp"
#include "base/names.hpp"
#include "base/quote.hpp"
#include "base/time.hpp"
#include "json/text.hpp"

namespace sluice {

enum class JsonStyle : std::uint8_t {
  Complete,
  Sparse,  ///< without the members that are at their defaults
};

namespace json_detail {

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIs<Template<Args...>, Template> = true;

template <class T>
concept Described = boost::describe::has_describe_members<T>::value;

template <class T>
using Members = boost::describe::describe_members<T, boost::describe::mod_public>;

std::string keyFor(std::string_view member, bool isDuration);

template <class T, class Member>
const std::string& keyOf() {
  using Value = std::remove_cvref_t<decltype(std::declval<T>().*Member::pointer)>;
  static const std::string key = keyFor(
      Member::name, std::same_as<Value, Duration> || std::same_as<Value, std::optional<Duration>>);
  return key;
}

void writeScalar(std::string& out, bool value);
void writeScalar(std::string& out, std::int64_t value);
void writeScalar(std::string& out, float value);
void writeScalar(std::string& out, double value);
void writeScalar(std::string& out, Duration value);
void writeScalar(std::string& out, Time value);
void writeTree(std::string& out, const boost::json::value& tree);

/// Replaces the comma after the last item, if there was one.
inline void close(std::string& out, char bracket) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

template <class T>
bool isSame(const T& value, const T& initial) {
  if constexpr (kIs<T, std::optional>) {
    return !value && !initial;
  } else if constexpr (kIs<T, std::vector> || kIs<T, std::map>) {
    return value.empty() && initial.empty();
  } else if constexpr (std::is_scalar_v<T> || std::same_as<T, std::string>) {
    return value == initial;
  } else {
    return false;
  }
}

template <class T>
void write(std::string& out, const T& value, JsonStyle style) {
  if constexpr (Described<T>) {
    static const T initial{};
    out += '{';
    boost::mp11::mp_for_each<Members<T>>([&]<class Member>(Member) {
      const auto& member = value.*Member::pointer;
      if (style == JsonStyle::Sparse && isSame(member, initial.*Member::pointer)) return;
      out += '"';
      out += keyOf<T, Member>();
      out += '"';
      out += ':';
      write(out, member, style);
      out += ',';
    });
    close(out, '}');
  } else if constexpr (std::same_as<T, boost::json::value> ||
                       std::same_as<T, boost::json::object>) {
    writeTree(out, value);
  } else if constexpr (kIs<T, std::optional>) {
    if (value) return write(out, *value, style);
    out += "null";
  } else if constexpr (kIs<T, std::map>) {
    out += '{';
    for (const auto& [key, item] : value) {
      appendQuoted(out, key);
      out += ':';
      write(out, item, style);
      out += ',';
    }
    close(out, '}');
  } else if constexpr (std::same_as<T, std::string>) {
    appendQuoted(out, value);
  } else if constexpr (NamedEnum<T>) {
    appendQuoted(out, nameOf(value));
  } else if constexpr (requires { value.begin(); }) {
    out += '[';
    for (const auto& item : value) {
      write(out, item, style);
      out += ',';
    }
    close(out, ']');
  } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
    writeScalar(out, static_cast<std::int64_t>(value));
  } else {
    writeScalar(out, value);
  }
}

[[noreturn]] void mistyped(std::string_view key, std::string_view expected);
std::int64_t readInteger(const boost::json::value& json, std::string_view key);
double readNumber(const boost::json::value& json, std::string_view key);
Duration readDuration(const boost::json::value& json, std::string_view key);
std::string_view readText(const boost::json::value& json, std::string_view key);
Time readInstant(const boost::json::value& json, std::string_view key);
const boost::json::object& readObject(const boost::json::value& json, std::string_view key);
const boost::json::array& readArray(const boost::json::value& json, std::string_view key);

template <class T>
void read(const boost::json::value& json, T& value, std::string_view key) {
  if constexpr (Described<T>) {
    const auto& object = readObject(json, key);
    boost::mp11::mp_for_each<Members<T>>([&]<class Member>(Member) {
      const auto& name = keyOf<T, Member>();
      if (const auto* found = object.if_contains(name)) read(*found, value.*Member::pointer, name);
    });
  } else if constexpr (std::same_as<T, boost::json::value>) {
    value = json;
  } else if constexpr (std::same_as<T, boost::json::object>) {
    value = readObject(json, key);
  } else if constexpr (kIs<T, std::optional>) {
    if (json.is_null()) return value.reset();
    read(json, value.emplace(), key);
  } else if constexpr (kIs<T, std::map>) {
    for (const auto& item : readObject(json, key)) read(item.value(), value[item.key()], key);
  } else if constexpr (std::same_as<T, std::string>) {
    value = readText(json, key);
  } else if constexpr (NamedEnum<T>) {
    const auto named = fromName<T>(readText(json, key));
    if (!named) mistyped(key, "one of its known names");
    value = *named;
  } else if constexpr (requires { value.begin(); }) {
    const auto& items = readArray(json, key);
    if constexpr (kIs<T, std::vector>) value.resize(items.size());
    if (items.size() != value.size()) mistyped(key, "a list of another length");
    for (std::size_t i = 0; i < items.size(); ++i) read(items[i], value[i], key);
  } else if constexpr (std::same_as<T, bool>) {
    if (!json.is_bool()) mistyped(key, "true or false");
    value = json.get_bool();
  } else if constexpr (std::integral<T>) {
    value = static_cast<T>(readInteger(json, key));
  } else if constexpr (std::floating_point<T>) {
    value = static_cast<T>(json.is_null() ? std::nan("") : readNumber(json, key));
  } else if constexpr (std::same_as<T, Duration>) {
    value = readDuration(json, key);
  } else {
    value = readInstant(json, key);
  }
}

}  // namespace json_detail

/// One line of valid UTF-8, whatever the strings hold.
template <class T>
void appendJson(std::string& out, const T& value, JsonStyle style = JsonStyle::Complete) {
  json_detail::write(out, value, style);
}

template <class T>
std::string toJson(const T& value, JsonStyle style = JsonStyle::Complete) {
  std::string out;
  appendJson(out, value, style);
  return out;
}

/// Throws an Error that names the key that is wrong.
template <class T>
T fromJson(std::string_view text) {
  T value{};
  json_detail::read(parseJson(text), value, "the document");
  return value;
}

}  // namespace sluice
