#include "ui/models/cells.hpp"

namespace sluice::ui {

QString scopeText(Unit unit, Per per) {
  QString what = unit == Unit::Concurrency && per != Per::Tenant ? "in flight" : unitText(unit);
  if (per == Per::Tenant) return what;
  if (per == Per::Global) return what + ", shared by all";
  return what + " per " + subjectText(per);
}

Text spendOrDash(std::int64_t nanoUsd) {
  return nanoUsd > 0 ? Text(amountText(Unit::Usd, nanoUsd)) : muted(kDash);
}

Text hashText(std::string_view sha256) {
  return Text(Span{qs(sha256.substr(0, 12)) + "…", Tone::Muted, false, Type::Code});
}

Cell actionCell(const QString& word, const QString& readOnlyReason) {
  const bool enabled = readOnlyReason.isEmpty();
  return {.text = toned(enabled ? Tone::Ok : Tone::Muted, word),
          .tip = readOnlyReason,
          .isLink = enabled};
}

NumberFormat amountFormat(Unit unit) {
  if (unit != Unit::Usd) return compactText;
  return [](double nanos) { return amountText(Unit::Usd, qRound64(nanos)); };
}

}  // namespace sluice::ui
