#pragma once

#include "ui/shell/actions.hpp"

namespace sluice::ui {

/// The shortcuts, and what the console's shapes mean.
void showHelp(QWidget* window, const Actions& actions);

}  // namespace sluice::ui
