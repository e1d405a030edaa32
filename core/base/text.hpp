#pragma once

// Numbers as people read them, and other small work on text.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace sluice {

std::string formatCount(std::int64_t count);    ///< 1,900
std::string formatCompact(double value);        ///< 0.5, 912, 20k, 1.4M
std::string formatUsd(std::int64_t nanos);      ///< $0.0042, $2.50, $1,212
std::string formatDuration(Duration duration);  ///< 40 ms, 2.7 s, 5 min, 3 h, 12 days
std::string formatInstant(Time time);           ///< 2027-03-01T18:00:00Z

/// Whether `text` is `pattern` with any run of characters in place of each `*`.
bool matchesWildcard(std::string_view pattern, std::string_view text);

/// The same on every machine and in every release: stored balances are keyed by it.
std::uint64_t stableHash(std::string_view text);

/// Throws an Error that names the file and the cause.
std::string readFile(const std::filesystem::path& path);

}  // namespace sluice
