#include "ui/models/cells.hpp"

namespace sluice::ui {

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
  if (hasManySubjects(level->per)) {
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

Cell stateCell(telemetry::TenantState state) {
  return {.text = stateText(state),
          .picture = PillMark{toneOf(state)},
          .number = -static_cast<double>(state)};
}

void showShare(Tile& tile, std::optional<double> share, const Text& foot, Tone tone) {
  tile.set(percentText(share).remove('%'), share ? "%" : "", foot, tone);
}

}  // namespace sluice::ui
