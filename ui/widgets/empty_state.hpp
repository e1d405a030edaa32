#pragma once

#include "ui/theme/icons.hpp"
#include "ui/widgets/label.hpp"

namespace sluice::ui {

/// Says why there is nothing here, and what to do about it.
class EmptyState : public QWidget {
  Q_OBJECT

public:
  EmptyState(Icon icon, const QString& title, const Text& explanation = {});

  void set(const QString& title, const Text& explanation);

private:
  Label* title_;
  Label* explanation_;
};

}  // namespace sluice::ui
