#pragma once

#include <QWidget>

#include "ui/pages/console.hpp"

namespace sluice::ui {

class Chart;
class Table;

/// Who and what uses the tenant's quota.
class UsageTab : public QWidget {
public:
  explicit UsageTab(Console& console);

  void refresh(const telemetry::DetailPtr& detail);

private:
  Console& console_;
  Table* users_;
  Table* models_;
  Chart* reserved_;
  Chart* requests_;
};

}  // namespace sluice::ui
