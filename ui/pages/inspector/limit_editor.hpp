#pragma once

#include "ui/models/limit_edit.hpp"
#include "ui/models/log_scale.hpp"
#include "ui/pages/console.hpp"

class QVBoxLayout;

namespace sluice::ui {

class BucketBar;
class Button;
class Choice;
class Field;
class Label;
class Slider;
class SuggestPanel;

/// One limit in the inspector: its value as a field and a slider, its bar, and what it means.
class LimitEditor : public QWidget {
  Q_OBJECT

public:
  LimitEditor(Console& console, LimitKey key);

  const LimitKey& key() const { return key_; }
  /// Either may be null while it is not known.
  void refresh(const telemetry::LimitView* view, const telemetry::TenantDetail* traffic);
  /// Opens its details and puts the cursor in its value.
  void reveal();

private:
  QWidget* makeDetails();
  void showValue(const Limit& limit, const telemetry::LimitView* view);
  void showDetails(const Limit& limit);
  Text originOf(const Limit& limit) const;
  void slide(double fraction);
  void suggest();
  /// Puts what `fieldsFor` makes of the limit into the draft. A fault is shown at `source`.
  void edit(const std::function<Tree(const Limit&)>& fieldsFor, Field* source = nullptr);

  Console& console_;
  LimitKey key_;
  LogScale scale_{1, 1};
  std::optional<Limit> beforeDrag_;

  Label* title_;
  Field* value_;
  Button* more_;
  Slider* slider_;
  BucketBar* bar_;
  Label* effect_;
  Label* state_;
  Label* problem_;
  Label* kind_ = nullptr;
  Choice* mode_ = nullptr;
  Field* burst_ = nullptr;
  QWidget* burstRow_ = nullptr;
  Button* inherit_ = nullptr;
  Button* suggest_ = nullptr;
  QVBoxLayout* detailLines_ = nullptr;
  SuggestPanel* suggestion_ = nullptr;
  QWidget* details_;
};

}  // namespace sluice::ui
