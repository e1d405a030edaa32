#pragma once

// The gateway's values as every page words and draws them. What is unknown is a dash, never zero.

#include "telemetry/series.hpp"
#include "telemetry/snapshot.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/table_model.hpp"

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

/// A limit that is not enforced is grey.
Level barOf(const telemetry::Level& level);
/// The bar and the share left, or "No limit".
Cell levelCell(const std::optional<telemetry::Level>& level);
Cell stateCell(telemetry::TenantState state);

/// One value for each of the series' points, as a chart takes them.
std::vector<QPointF> pointsOf(const telemetry::Series& series, std::span<const float> values);
ChartLine lineOf(const telemetry::Series& series, float telemetry::Point::* field,
                 const QString& name, Tone tone);

}  // namespace sluice::ui
