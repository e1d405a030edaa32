#pragma once

#include "ui/pages/page.hpp"

class QStackedLayout;

namespace sluice::ui {

class EmptyState;
class SearchField;
class Table;
class TenantView;

/// The tenants, the throttled ones first, beside all about the chosen one.
class TenantsPage : public Page {
public:
  explicit TenantsPage(Console& console);

  void refresh(const telemetry::SnapshotPtr& snapshot) override;

protected:
  void hideEvent(QHideEvent* event) override;

private:
  void showList(const telemetry::SnapshotPtr& snapshot);
  void showChosen();

  Console& console_;
  SearchField* filter_;
  Table* list_;
  QStackedLayout* states_;
  EmptyState* nobody_;
  TenantView* view_;
  bool opensOnFirst_ = true;
};

}  // namespace sluice::ui
