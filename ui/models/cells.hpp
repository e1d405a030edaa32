#pragma once

// Small parts of tables and charts that more than one page has.

#include "ui/models/words.hpp"

namespace sluice::ui {

/// "tokens per user", "requests in flight", "tokens, all traffic".
QString scopeText(Unit unit, Per per);

/// Nothing spent means that no model had a price, and so reads as unknown.
Text spendOrDash(std::int64_t nanoUsd);

/// The start of a key's hash: enough to tell keys apart.
Text hashText(std::string_view sha256);

/// A word to click on, or grey with `readOnlyReason` as its tooltip if there is one.
Cell actionCell(const QString& word, const QString& readOnlyReason);

/// For a chart of amounts in `unit`.
NumberFormat amountFormat(Unit unit);

}  // namespace sluice::ui
