#pragma once

#include <functional>
#include <string_view>

#include "telemetry/record.hpp"

namespace sluice::telemetry {

/// Picks decisions by terms that must all hold: `tenant:acme outcome:refused wait>2s`.
///
/// - `FIELD:VALUE` for id, tenant, user, key, ip, model, upstream, endpoint, limit, priority,
///   reason, status and outcome (admitted, queued, refused, abandoned, waited, shadow, error,
///   upstream_429). A value takes `*`, alternatives after commas, and double quotes to be literal.
/// - `>`, `>=`, `<`, `<=` and `=` for wait, reserved, used and status.
/// - A bare word is a request's id, or part of a tenant, user, model or limit.
/// - `-` before a term turns it round.
class DecisionFilter {
public:
  static constexpr std::size_t kMaxLength = 1000;

  /// Throws an Error that names the term that it cannot read.
  explicit DecisionFilter(std::string_view text = {});

  bool matches(const Evidence& evidence, Time now) const;

  /// The term that matches exactly this value, whatever characters it holds.
  static std::string term(std::string_view field, std::string_view value);

private:
  std::vector<std::function<bool(const Evidence&, Time)>> terms_;
};

}  // namespace sluice::telemetry
