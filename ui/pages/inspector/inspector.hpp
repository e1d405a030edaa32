#pragma once

#include "ui/models/limit_edit.hpp"
#include "ui/models/log_scale.hpp"
#include "ui/pages/console.hpp"

class QScrollArea;
class QVBoxLayout;

namespace sluice::ui {

class Button;
class Choice;
class Field;
class Label;
class LimitEditor;
class Pill;
class Slider;

/// Edits the chosen tenant's priority, weight and limits, and the global limits, in the draft.
class Inspector : public QWidget {
  Q_OBJECT

public:
  explicit Inspector(Console& console);

  /// Scrolls to a limit and puts the cursor in it.
  void reveal(const QString& limit);

protected:
  void showEvent(QShowEvent* event) override;

private:
  QWidget* makeShares();
  void refresh();
  void showHead(const Tenant* tenant);
  void showShares(const Tenant& tenant);
  void showHints();
  void showLimits(const Tenant* tenant);
  const telemetry::LimitView* viewOf(const LimitKey& key) const;
  Path tenantPath(const char* field) const;

  Console& console_;
  std::optional<telemetry::TenantDetail> detail_;
  LogScale weights_{1, 0.1};

  Label* name_;
  Pill* state_;
  Button* deselect_;
  Label* subtitle_;
  Choice* priority_ = nullptr;
  Label* weightTitle_ = nullptr;
  Field* weight_ = nullptr;
  Slider* weightSlider_ = nullptr;
  QWidget* shares_;
  QVBoxLayout* limits_;
  QVBoxLayout* hints_;
  QScrollArea* scroll_ = nullptr;
  std::vector<LimitEditor*> editors_;
};

}  // namespace sluice::ui
