#pragma once

// The gateway's values as every page words them. What is unknown is a dash, never zero.

#include <QDateTime>
#include <QStringList>

#include "telemetry/snapshot.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {

inline constexpr const char* kDash = "–";

QString countText(std::int64_t count);                           ///< 1,900
QString countText(std::int64_t count, const QString& singular);  ///< 1 user, 1,312 users
QString compactText(double value);                               ///< 0.5, 912, 1.4M
QString percentText(std::optional<double> share);                ///< 0%, <1%, 31%
QString durationText(std::optional<Duration> duration);          ///< 2.7 s
QString secondsText(double seconds);                             ///< the same, as a chart's format
QString clockText(Time time);                                    ///< 14:06:31, local
QString amountText(Unit unit, std::int64_t amount);              ///< 1,900, or $2.50
QString capitalised(std::string_view word);
QString dateTimeText(Time time);  ///< 4 Jan 14:06:31, local

/// An enum's names as the options of a Choice, in the order of its values.
template <NamedEnum Enum>
QStringList optionsOf() {
  QStringList options;
  for (const std::string_view name : kNames<Enum>) options << capitalised(name);
  return options;
}

/// Local, to the second.
QDateTime dateTimeOf(Time time);

/// ", only /v1/embeddings, batch"; empty if it lets everything by.
QString filterText(const Filter& filter);

/// A limit's value as it is typed: 20k/min, $500/month, 800.
QString quotaText(Unit unit, std::int64_t amount, Duration period);
/// "all traffic", "plan citizen", "this tenant", "user alice".
QString originText(Origin::Kind kind, std::string_view name);
/// "requests", "input tokens", "tokens in flight".
QString unitText(Unit unit);
/// "tenant", "user", "address".
QString subjectText(Per per);

QString stateText(telemetry::TenantState state);
Tone toneOf(telemetry::TenantState state);

/// "tokens per user", "requests in flight", "tokens, all traffic".
QString scopeText(Unit unit, Per per);

}  // namespace sluice::ui
