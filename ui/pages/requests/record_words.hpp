#pragma once

// A decision record as the table and Why word it.

#include "telemetry/record.hpp"
#include "ui/widgets/table_model.hpp"

namespace sluice::ui {

enum class RequestColumn { Time, Outcome, Tenant, User, Endpoint, Reserved, Used, Wait, Limit };
std::vector<Column> requestColumns();
Cell requestCell(const telemetry::DecisionRecord& record, RequestColumn column);

enum class CheckColumn { Limit, Needs, Had, Result };
std::vector<Column> checkColumns();
/// `setBy` says where the limit comes from.
Cell checkCell(const telemetry::CheckRecord& check, const QString& setBy, CheckColumn column);

struct OutcomeMark {
  Tone tone = Tone::Muted;
  QString word;
};
/// Our refusals, the upstream's and its errors each read differently.
OutcomeMark outcomeOf(const telemetry::DecisionRecord& record);

/// Whether nothing more will be recorded about it.
bool isOver(const telemetry::DecisionRecord& record);

/// The check that decided, else one in shadow that would have; null if all passed.
const telemetry::CheckRecord* tellingCheck(const telemetry::DecisionRecord& record);

QString arrivalText(const telemetry::DecisionRecord& record);  ///< 14:06:31.908, local
/// The engine's particulars, and the wait that the client was told.
QString particularsText(const telemetry::DecisionRecord& record);
/// What it cost in the end, or that this is still open.
QString chargeText(const telemetry::DecisionRecord& record);

}  // namespace sluice::ui
