#pragma once

// A request's target, taken apart and put together.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"

namespace sluice::admin {

/// Each of its functions throws an Error that names the parameter that is wrong.
class Target {
public:
  explicit Target(std::string_view text);

  /// Whether the path is `pattern`, in which `*` stands for one segment.
  bool matches(std::string_view pattern) const;
  const std::string& segment(std::size_t index) const { return segments_[index]; }

  /// A mistyped parameter must not go unnoticed. `known` is separated by spaces.
  void allowOnly(std::string_view known) const;

  /// Empty if it is not there.
  std::string text(std::string_view name) const;
  bool flag(std::string_view name) const;
  std::optional<std::int64_t> integer(std::string_view name, std::int64_t least,
                                      std::int64_t most) const;

  template <NamedEnum Enum>
  std::optional<Enum> choice(std::string_view name) const {
    const auto index = indexAmong(name, {kNames<Enum>.begin(), kNames<Enum>.end()});
    return index ? std::optional(static_cast<Enum>(*index)) : std::nullopt;
  }

  std::optional<std::size_t> indexAmong(std::string_view name,
                                        const std::vector<std::string_view>& choices) const;

private:
  std::vector<std::string> segments_;
  std::map<std::string, std::string, std::less<>> parameters_;
};

/// For a segment or a parameter's value.
std::string percentEncoded(std::string_view text);

using Parameters = std::initializer_list<std::pair<std::string_view, std::string>>;

/// Adds the parameters that are not empty.
std::string withQuery(std::string target, Parameters parameters);

}  // namespace sluice::admin
