#pragma once

// The policy to and from a TOML file.

#include "ui/pages/console.hpp"

namespace sluice::ui {

/// Asks for a config or policy file, and makes the draft its policy. Keys that the file lacks stay,
/// since a key that has left the policy is revoked for good.
void importPolicy(Console& console, QWidget* parent);

/// The policy as the page shows it, with the draft's edits.
void exportPolicy(Console& console, QWidget* parent);

}  // namespace sluice::ui
