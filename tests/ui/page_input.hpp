#pragma once

// Working the pages' dialogs, lists and files.

#include "rig.hpp"
#include "ui/widgets/dialog.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::test {

/// Waits for the dialog whose title begins so.
ui::Dialog& dialogTitled(const QWidget& window, const QString& title);
/// Waits until no dialog is open.
void awaitDialogsClosed(const QWidget& window);

/// Opens a drop-down list and clicks on an option.
void pickOption(const QWidget& within, const QString& name, const QString& option);
/// Types a path into the file dialog that is open, and presses Enter.
void nameFile(const QWidget& window, const std::filesystem::path& path);
/// Clicks the button, names a new file in `folder`, and gives what is saved there.
std::string exportedBy(const QWidget& window, const QString& button, const TempDir& folder);

/// Every cell's text in a column, from the top.
QStringList columnTexts(const ui::Table& table, int column);
/// What the tooltip over a cell shows, once Qt has rendered it.
QString tooltipOver(ui::Table& table, const QString& id, int column);

/// As TOML spells it; empty if nothing is there.
std::string writtenAt(const Tree& tree, const Path& path);

}  // namespace sluice::test
