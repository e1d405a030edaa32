#pragma once

// Cells and tiles that more than one page has.

#include "ui/models/words.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/table_model.hpp"
#include "ui/widgets/tile.hpp"

namespace sluice::ui {

/// Nothing spent means that no model had a price, and so reads as unknown.
Text spendOrDash(std::int64_t nanoUsd);

/// The start of a key's hash: enough to tell keys apart.
Text hashText(std::string_view sha256);

/// A word to click on, or grey with `readOnlyReason` as its tooltip if there is one.
Cell actionCell(const QString& word, const QString& readOnlyReason);

/// A limit that is not enforced is grey.
Level barOf(const telemetry::Level& level);
/// The bar and the share left, or "No limit".
Cell levelCell(const std::optional<telemetry::Level>& level);
Cell stateCell(telemetry::TenantState state);

void showShare(Tile& tile, std::optional<double> share, const Text& foot, Tone tone);

}  // namespace sluice::ui
