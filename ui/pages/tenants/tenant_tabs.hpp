#pragma once

// The three views of the chosen tenant.

#include "ui/pages/console.hpp"

namespace sluice::ui {

class Chart;
class Table;

using DetailPtr = std::shared_ptr<const telemetry::TenantDetail>;

/// The chosen tenant as the policy in force has it, or null.
const Tenant* chosenTenant(Console& console);

/// Each limit's state, and the chosen one's level and demand over time.
class LimitsTab : public QWidget {
public:
  explicit LimitsTab(Console& console);

  void refresh(const DetailPtr& detail);

private:
  const telemetry::LimitView* chosen() const;
  void showCharts();

  Console& console_;
  DetailPtr detail_;
  telemetry::Series series_;
  QString seriesOf_;  ///< the tenant, or empty for all traffic
  Table* limits_;
  Chart* level_;
  Chart* demand_;
  QWidget* charts_;
  Feed* feed_;
};

/// Who and what uses the tenant's quota.
class UsageTab : public QWidget {
public:
  explicit UsageTab(Console& console);

  void refresh(const DetailPtr& detail);

private:
  Console& console_;
  Table* users_;
  Table* models_;
  Chart* reserved_;
  Chart* requests_;
};

/// Who may come in: keys and blocked users.
class AccessTab : public QWidget {
public:
  explicit AccessTab(Console& console);

  void refresh();

private:
  Console& console_;
  Table* keys_;
  Table* blocked_;
};

}  // namespace sluice::ui
