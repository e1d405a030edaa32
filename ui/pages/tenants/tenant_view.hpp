#pragma once

#include "ui/pages/tenants/access_tab.hpp"
#include "ui/pages/tenants/limits_tab.hpp"
#include "ui/pages/tenants/usage_tab.hpp"

namespace sluice::ui {

class Banner;
class Button;
class Choice;
class Label;
class Pill;
class Tile;

/// All about the chosen tenant, with the operator's levers.
class TenantView : public QWidget {
public:
  explicit TenantView(Console& console);

  /// For what the policy and the session say; figures come through its own feed.
  void refresh();

private:
  QLayout* makeHead();
  QLayout* makeTiles();
  void take(telemetry::DetailPtr detail);
  void showHead(const Tenant& tenant);
  void showTiles();
  void showTab();

  Console& console_;
  telemetry::DetailPtr detail_;  ///< empty until the chosen tenant's has come
  Label* name_;
  Pill* state_;
  Label* summary_;
  Button* boost_;
  Button* suspend_;
  Banner* hint_;
  Tile* offered_;
  Tile* refused_;
  Tile* used_;
  Tile* spend_;
  Choice* tab_;
  LimitsTab* limits_;
  UsageTab* usage_;
  AccessTab* access_;
};

}  // namespace sluice::ui
