#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <boost/json/fwd.hpp>

#include "policy/problem.hpp"
#include "policy/quantity.hpp"

namespace sluice {

/// Reads one table of a tree, and notes every problem in it instead of stopping at the first.
///
/// A getter gives nothing if its key is left out or wrong. Each key that a reader has not asked for
/// by the time it returns is reported as unknown, with the nearest one that it did ask for; so keys
/// must outlive the Table, as literals do.
class Table {
public:
  using Reader = std::function<void(Table&)>;

  /// Runs `reader` on the top of a tree.
  static std::vector<Problem> read(const boost::json::object& tree, const Reader& reader);

  /// The key that this table has in its parent.
  std::string_view name() const { return name_; }

  bool has(std::string_view key) { return raw(key) != nullptr; }

  /// Notes a problem if `key` is left out.
  bool require(std::string_view key);

  std::optional<bool> flag(std::string_view key);
  std::optional<std::string> text(std::string_view key);
  std::optional<double> number(std::string_view key, double min, double max);
  std::optional<Duration> duration(std::string_view key, Duration min = 0s, Duration max = kLong);
  std::optional<std::int64_t> bytes(std::string_view key, std::int64_t min, std::int64_t max);
  std::optional<Rate> rate(std::string_view key, Unit unit = Unit::Tokens);

  /// A whole number, also as `"20k"`.
  std::optional<std::int64_t> count(std::string_view key, std::int64_t min = 0,
                                    std::int64_t max = kMaxAmount);

  /// A list of texts; one text counts as a list of one.
  std::optional<std::vector<std::string>> texts(std::string_view key);

  /// One of `names`, in any letter case: its index.
  std::optional<std::size_t> oneOf(std::string_view key, std::span<const std::string_view> names);

  template <NamedEnum Enum>
  std::optional<Enum> choice(std::string_view key) {
    const auto index = oneOf(key, kNames<Enum>);
    return index ? std::optional(static_cast<Enum>(*index)) : std::nullopt;
  }

  /// Gives a text, or a number's digits, to `parse`. An Error from that becomes the problem.
  template <class Parse>
  auto parsed(std::string_view key, const Parse& parse)
      -> std::optional<decltype(parse(std::string_view()))> {
    const auto written = scalar(key);
    if (!written) return std::nullopt;
    try {
      return parse(*written);
    } catch (const Error& error) {
      fail(key, error.what());
      return std::nullopt;
    }
  }

  /// Runs `reader` on the table at `key`, if there is one.
  void table(std::string_view key, const Reader& reader);

  /// Runs `reader` on each of the named tables under `key`, such as [tenants.NAME].
  void eachNamed(std::string_view key, const Reader& reader);

  /// Runs `reader` on each table in the array at `key`.
  void eachListed(std::string_view key, const Reader& reader);

  /// For shapes that no getter covers. Null if left out.
  const boost::json::value* raw(std::string_view key);

  void fail(std::string_view key, std::string message);
  void fail(std::string message);  ///< about the table as a whole

  /// Whether a key that has not been asked for so far looks like a misspelling of `key`.
  bool misspells(std::string_view key) const;

private:
  static constexpr Duration kLong = 366 * 24h;

  Table(const boost::json::object& tree, std::string_view name, const Table* parent,
        std::vector<Problem>& problems);

  void enter(std::string_view key, const boost::json::value& value, const Reader& reader);
  void reportUnknownKeys();
  std::optional<std::string> scalar(std::string_view key);
  void failType(std::string_view key, std::string_view wanted, const boost::json::value& found);
  Path path() const;

  const boost::json::object& tree_;
  std::string_view name_;
  const Table* parent_;
  std::vector<Problem>& problems_;
  std::vector<std::string_view> asked_;
};

}  // namespace sluice
