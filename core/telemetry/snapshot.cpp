#include "telemetry/snapshot.hpp"

#include <algorithm>

namespace sluice::telemetry {

double Level::shareLeft() const {
  if (size <= 0) return 0;
  return std::clamp(static_cast<double>(available) / static_cast<double>(size), 0.0, 1.0);
}

const TenantRow* Snapshot::tenant(std::string_view name) const {
  const auto found = std::ranges::lower_bound(tenants, name, std::less<>(), &TenantRow::name);
  return found != tenants.end() && found->name == name ? &*found : nullptr;
}

}  // namespace sluice::telemetry
