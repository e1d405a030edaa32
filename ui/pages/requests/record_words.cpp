#include "ui/pages/requests/record_words.hpp"

#include "ui/models/words.hpp"

namespace sluice::ui {
namespace {

using telemetry::DecisionRecord;

std::int64_t reservedBy(const DecisionRecord& record) {
  return record.reservedInput + record.reservedOutput;
}

OutcomeMark admittedOutcome(const DecisionRecord& record) {
  if (!record.charge) return {Tone::Ok, "Running"};
  const QString status = QString::number(record.status.value_or(200));
  switch (record.charge->ending) {
    case Ending::Completed: return {Tone::Ok, status};
    case Ending::Abandoned: return {Tone::Muted, "Hung up"};
    case Ending::UpstreamError: return {Tone::Wait, "Upstream " + status};
    case Ending::TimedOut: return {Tone::Wait, "Timed out"};
    case Ending::Broken: return {Tone::Wait, "Cut off"};
    case Ending::NotSent: break;
  }
  return {Tone::Wait, "Not sent"};
}

Text usedText(const DecisionRecord& record) {
  if (record.charge) return countText(record.charge->input + record.charge->output);
  return muted(isOver(record) ? "0" : kDash);
}

Text limitText(const DecisionRecord& record) {
  if (const telemetry::CheckRecord* check = tellingCheck(record)) {
    const Tone tone = record.outcome == Verdict::Admitted ? Tone::Muted : Tone::Text;
    return toned(tone, qs(check->limit)) +
           note(check->result == CheckResult::WouldRefuse ? " shadow" : "");
  }
  return muted(qs(nameOf(record.reason)));
}

Text resultText(CheckResult result) {
  switch (result) {
    case CheckResult::Pass: return toned(Tone::Ok, "Pass");
    case CheckResult::Refused: return strong("Refused", Tone::No);
    case CheckResult::Short: return strong("Short", Tone::Wait);
    case CheckResult::WouldRefuse: break;
  }
  return strong("Shadow", Tone::Muted);
}

/// Exact while that fits a narrow column.
Cell amountCell(Unit unit, std::int64_t amount) {
  const QString exact = amountText(unit, amount);
  if (exact.size() <= 6) return {exact};
  const auto value = static_cast<double>(amount);
  if (unit != Unit::Usd) return {.text = compactText(value), .tip = exact};
  const bool isTiny = amount >= 0 && amount < kNanosPerUsd / 100;
  return {.text = isTiny ? "<$0.01" : "$" + compactText(value / kNanosPerUsd), .tip = exact};
}

QString basisText(Basis basis) {
  switch (basis) {
    case Basis::Reported: return "as the server reported";
    case Basis::Counted: return "counted from the stream, which reported no usage";
    default: return "its whole reservation, since its usage is unknown";
  }
}

}  // namespace

std::vector<Column> requestColumns() {
  return {{"Time", 108, 1},
          {"Outcome", 116},
          {"Tenant", 104, 3},
          {"User", 104, 3},
          {"Endpoint", 92, 1, Qt::AlignLeft, 2},
          {"Reserved", 72, 0, Qt::AlignRight, 1},
          {"Used", 64, 0, Qt::AlignRight},
          {"Wait", 68, 0, Qt::AlignRight},
          {"Limit", 108, 2}};
}

Cell requestCell(const DecisionRecord& record, RequestColumn column) {
  switch (column) {
    case RequestColumn::Time: return {.text = muted(arrivalText(record)), .tip = qs(record.id)};
    case RequestColumn::Outcome: {
      const OutcomeMark mark = outcomeOf(record);
      return {.text = mark.word, .picture = PillMark{mark.tone}, .tip = qs(record.headline)};
    }
    case RequestColumn::Tenant: return {qs(record.tenant)};
    case RequestColumn::User: return {qs(record.user)};
    case RequestColumn::Endpoint:
      return {.text = muted(qs(record.endpoint)), .tip = qs(record.model)};
    case RequestColumn::Reserved: return {countText(reservedBy(record))};
    case RequestColumn::Used: return {usedText(record)};
    case RequestColumn::Wait:
      return {record.wait < 1ms ? muted(kDash) : Text(durationText(record.wait))};
    case RequestColumn::Limit: break;
  }
  return {limitText(record)};
}

std::vector<Column> checkColumns() {
  return {{"Limit", 84, 1},
          {"Needs", 60, 0, Qt::AlignRight},
          {"Had", 60, 0, Qt::AlignRight},
          {"Result", 72, 0, Qt::AlignRight}};
}

Cell checkCell(const telemetry::CheckRecord& check, const QString& setBy, CheckColumn column) {
  switch (column) {
    case CheckColumn::Limit:
      return {.text = qs(check.limit),
              .detail = setBy,
              .tip = QString("%1: %2 %3 per %4\nSet by %5")
                         .arg(qs(check.limit), quotaText(check.unit, check.amount, check.period),
                              unitText(check.unit), qs(nameOf(check.per)), setBy)};
    case CheckColumn::Needs: return amountCell(check.unit, check.need);
    case CheckColumn::Had: return amountCell(check.unit, check.had);
    case CheckColumn::Result: break;
  }
  return {resultText(check.result)};
}

OutcomeMark outcomeOf(const DecisionRecord& record) {
  switch (record.outcome) {
    case Verdict::Queued: return {Tone::Wait, "Queued"};
    case Verdict::Refused: return {Tone::No, QString::number(statusOf(record.reason))};
    case Verdict::Abandoned: return {Tone::Muted, "Left"};
    case Verdict::Admitted: break;
  }
  return admittedOutcome(record);
}

bool isOver(const DecisionRecord& record) {
  return record.charge || record.outcome == Verdict::Refused ||
         record.outcome == Verdict::Abandoned;
}

const telemetry::CheckRecord* tellingCheck(const DecisionRecord& record) {
  const auto found = std::ranges::find_if(record.checks, [&](const telemetry::CheckRecord& check) {
    return record.limit.empty() ? check.result == CheckResult::WouldRefuse
                                : check.limit == record.limit;
  });
  return found == record.checks.end() ? nullptr : &*found;
}

QString arrivalText(const DecisionRecord& record) {
  const auto millis = static_cast<int>(record.at.time_since_epoch() / 1ms % 1000);
  return clockText(record.at) + QString(".%1").arg(millis, 3, 10, QChar('0'));
}

QString particularsText(const DecisionRecord& record) {
  QString text = qs(record.particulars);
  const bool statesOnlyTheFit =
      record.reason == Reason::RateLimit || record.reason == Reason::Budget;
  if (record.retryAfter && statesOnlyTheFit) {
    text += " Told to retry in " + durationText(retryAfterSeconds(*record.retryAfter)) + ".";
  }
  return text;
}

QString chargeText(const DecisionRecord& record) {
  if (record.outcome == Verdict::Queued) return "It costs nothing unless it is admitted.";
  if (!record.charge) {
    return isOver(record) ? "Nothing was charged." : "It is running, and holds its reservation.";
  }
  const telemetry::Charge& charge = *record.charge;
  if (charge.basis == Basis::Refunded) return "Its tokens came back whole.";
  const std::int64_t spare = reservedBy(record) - charge.input - charge.output;
  const QString cost = charge.nanoUsd ? " (" + amountText(Unit::Usd, *charge.nanoUsd) + ")" : "";
  const QString rest = spare > 0   ? " " + countText(spare) + " came back."
                       : spare < 0 ? " That is " + countText(-spare) + " more than it reserved."
                                   : "";
  return QString("Charged %1 input and %2 output tokens%3, %4.%5")
      .arg(countText(charge.input), countText(charge.output), cost, basisText(charge.basis), rest);
}

}  // namespace sluice::ui
