#pragma once

// Several replicas' views as one. Counts add up exactly. A percentile becomes the highest of the
// replicas', which the true one never exceeds. Levels are shared, so only `reserved` adds up.

#include "telemetry/detail.hpp"
#include "telemetry/series.hpp"

namespace sluice::telemetry {

void merge(Snapshot& into, const Snapshot& other);
void merge(Series& into, const Series& other);
void merge(TenantDetail& into, const TenantDetail& other);

}  // namespace sluice::telemetry
