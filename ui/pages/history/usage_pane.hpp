#pragma once

#include "ui/pages/console.hpp"

namespace sluice::ui {

class Facts;
class Label;
class Table;

/// One tenant's usage over the chosen stretch, in all and by model.
class UsagePane : public QWidget {
public:
  explicit UsagePane(Session& session);

  /// `tenant` is empty while there is none to choose.
  void follow(const QString& tenant, admin::Grain grain);

private:
  void take(const std::vector<telemetry::UsageRow>& rows);

  QString tenant_;
  admin::Grain grain_ = admin::Grain::Hour;
  Label* title_;
  Label* stretch_;
  Facts* totals_;
  Table* models_;
  Feed* feed_;
};

}  // namespace sluice::ui
