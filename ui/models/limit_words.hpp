#pragma once

// A limit in words.

#include "telemetry/detail.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {

/// "Tokens for each user, by token bucket."
QString limitKindText(const Limit& limit);

/// "15 typical requests at once, then one every 3.8 s." Without `traffic`, in the limit's own unit.
QString limitEffectText(const Limit& limit, const telemetry::TenantDetail* traffic);

/// "1,312 users out, 240 refused a minute. Peak 14k/min."
Text limitStateText(const telemetry::LimitView& view);

}  // namespace sluice::ui
