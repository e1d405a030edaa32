#include "ui/models/words.hpp"

#include "admission/explain.hpp"
#include "base/format.hpp"
#include "policy/quantity.hpp"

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
  return dateTimeOf(time).toString("HH:mm:ss");
}

QString dateTimeText(Time time) {
  return dateTimeOf(time).toString("d MMM HH:mm:ss");
}

QDateTime dateTimeOf(Time time) {
  return QDateTime::fromSecsSinceEpoch(time.time_since_epoch() / 1s);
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

QString scopeText(Unit unit, Per per) {
  QString what = unit == Unit::Concurrency && per != Per::Tenant ? "in flight" : unitText(unit);
  if (per == Per::Tenant) return what;
  if (per == Per::Global) return what + ", shared by all";
  return what + " per " + subjectText(per);
}

QString filterText(const Filter& filter) {
  QStringList parts = {qs(filter.endpoint), qs(filter.model), qs(filter.upstream),
                       qs(filter.priority)};
  parts.removeAll(QString());
  return parts.isEmpty() ? "" : ", only " + parts.join(", ");
}

}  // namespace sluice::ui
