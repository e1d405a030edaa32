#pragma once

// What a page does for the operator apart from showing things: commands, files and the clipboard.

#include "ui/pages/console.hpp"

namespace sluice::ui {

class Dialog;
class Table;

/// Keeps `control` disabled, with the reason as its tooltip, while nothing can be changed.
void enableWhileEditable(Session& session, QWidget* control);

/// Has an empty `table` say why `feed` has brought it nothing yet. Its owner words an empty answer.
void explainMissingRows(Session& session, Feed* feed, Table* table);

/// Sends a dialog's command. It closes once the change is stored, and otherwise shows the cause and
/// keeps what was typed.
void submit(Console& console, Dialog* dialog, control::Command command, const Text& success,
            Answer stored = {});

void copyText(Console& console, const QString& text, const QString& what);

using FileTaker = std::function<void(const QString& path)>;

/// These ask for a file while the charts keep moving. `kind` is a filter: "CSV (*.csv)".
void askFileToOpen(QWidget* parent, const QString& title, const QString& kind, FileTaker take);
void askFileToSave(QWidget* parent, const QString& name, const QString& kind, FileTaker take);

/// Writes all of `bytes` or leaves the file as it was, and tells the operator which.
void saveFile(Console& console, const QString& path, std::string_view bytes);

/// Asks where to, then saves the gateway's CSV form of `request`.
void exportCsv(Console& console, QWidget* parent, const QString& name, admin::Request request);

}  // namespace sluice::ui
