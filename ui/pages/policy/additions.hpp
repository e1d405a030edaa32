#pragma once

// Dialogs that add a named table to the draft. Each calls `added` with that table's path.

#include "ui/link/draft.hpp"
#include "ui/pages/policy/sections.hpp"

class QWidget;

namespace sluice::ui {

using Added = std::function<void(const Path& path)>;

/// A plan, a model or a tenant; or a user of the tenant at `owner`.
void askToAddSection(Draft& draft, QWidget* parent, Section::Kind kind, const Path& owner,
                     Added added);
void askToAddLimit(Draft& draft, QWidget* parent, const Section& section, Added added);
/// A key that was made elsewhere, by its hash.
void askToAddKey(Draft& draft, QWidget* parent, const Section& tenant, Added added);

}  // namespace sluice::ui
