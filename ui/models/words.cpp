#include "ui/models/words.hpp"

#include <QDateTime>

#include "admission/explain.hpp"
#include "base/format.hpp"
#include "policy/quantity.hpp"
#include "ui/models/series.hpp"

namespace sluice::ui {

using telemetry::TenantState;

QString countText(std::int64_t count) {
  return qs(formatCount(count));
}

QString countText(std::int64_t count, const QString& singular) {
  const char* plural = singular.endsWith('s') ? "es" : "s";
  return countText(count) + " " + singular + (count == 1 ? "" : plural);
}

QString compactText(double value) {
  return qs(formatCompact(value));
}

QString percentText(std::optional<double> share) {
  if (!share) return kDash;
  if (*share > 0 && *share < 0.005) return "<1%";
  return QString::number(qRound64(*share * 100)) + "%";
}

QString durationText(std::optional<Duration> duration) {
  return duration ? qs(formatDuration(*duration)) : QString(kDash);
}

QString secondsText(double seconds) {
  return durationText(fromSeconds(seconds));
}

QString clockText(Time time) {
  return QDateTime::fromSecsSinceEpoch(time.time_since_epoch() / 1s).toString("HH:mm:ss");
}

QString amountText(Unit unit, std::int64_t amount) {
  return qs(formatAmount(unit, amount));
}

QString capitalised(std::string_view word) {
  const QString text = qs(word);
  return text.left(1).toUpper() + text.mid(1);
}

QString quotaText(Unit unit, std::int64_t amount, Duration period) {
  if (isHeld(unit)) return qs(spellAmount(amount, unit));
  QString rate = qs(spellRate({amount, period}, unit));
  if (unit != Unit::Usd) return rate;
  return amount % kNanosPerUsd == 0 ? amountText(unit, amount) + rate.mid(rate.indexOf('/'))
                                    : "$" + rate;
}

QString originText(Origin::Kind kind, std::string_view name) {
  if (kind == Origin::Kind::Global) return "all traffic";
  if (kind == Origin::Kind::Tenant) return "this tenant";
  return qs(nameOf(kind)) + " " + qs(name);
}

QString unitText(Unit unit) {
  if (unit == Unit::Usd) return "dollars";
  if (unit == Unit::Concurrency) return "requests in flight";
  return qs(nameOf(unit)).replace('_', ' ');
}

QString subjectText(Per per) {
  return per == Per::Ip ? "address" : qs(nameOf(per));
}

QString stateText(TenantState state) {
  return state == TenantState::Ok ? "OK" : capitalised(nameOf(state)).replace('_', ' ');
}

Tone toneOf(TenantState state) {
  switch (state) {
    case TenantState::Idle: return Tone::Muted;
    case TenantState::Ok: return Tone::Ok;
    case TenantState::NearLimit:
    case TenantState::Queued: return Tone::Wait;
    case TenantState::Throttled:
    case TenantState::Suspended: break;
  }
  return Tone::No;
}

Level barOf(const telemetry::Level& level) {
  const double size = static_cast<double>(std::max<std::int64_t>(level.size, 1));
  Level bar{.available = level.shareLeft(),
            .reserved = static_cast<double>(level.reserved) / size,
            .inDebt = level.available < 0};
  if (level.mode != Mode::Enforce) bar.tone = Tone::Muted;
  return bar;
}

Cell levelCell(const std::optional<telemetry::Level>& level) {
  if (!level) return {.text = muted("No limit"), .number = 2};
  QString tip =
      QString("%1: %2 of %3 available, %4 reserved")
          .arg(qs(level->limit), amountText(level->unit, level->available),
               amountText(level->unit, level->size), amountText(level->unit, level->reserved));
  if (level->per > Per::Tenant) {
    const QString subject = subjectText(level->per);
    tip +=
        QString("\nThe emptiest %1; %2 out").arg(subject, countText(level->subjectsOut, subject));
  }
  if (level->mode == Mode::Shadow) tip += "\nIn shadow: it refuses nothing";
  return {.text = percentText(level->shareLeft()),
          .picture = barOf(*level),
          .number = level->shareLeft(),
          .tip = tip};
}

Cell stateCell(TenantState state) {
  return {.text = stateText(state),
          .picture = PillMark{toneOf(state)},
          .number = -static_cast<double>(state)};
}

std::vector<QPointF> pointsOf(const telemetry::Series& series, std::span<const float> values) {
  std::vector<QPointF> points;
  points.reserve(values.size());
  Time end = series.start;
  for (const float value : values) points.emplace_back(chartTime(end += series.step), value);
  return points;
}

ChartLine lineOf(const telemetry::Series& series, float telemetry::Point::* field,
                 const QString& name, Tone tone) {
  std::vector<float> values;
  values.reserve(series.points.size());
  for (const telemetry::Point& point : series.points) values.push_back(point.*field);
  // Counted by the second, a rate is mostly noise. Waits are left alone: their spikes matter.
  const bool isWait = std::isnan(telemetry::Point().*field);
  const bool isFine = series.step <= 1s && series.step * std::ssize(values) > 61s;
  return {name, tone, pointsOf(series, isFine && !isWait ? movingAverage(values, 5) : values)};
}

}  // namespace sluice::ui
