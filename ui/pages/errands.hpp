#pragma once

// What ties a page's controls to the console.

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

}  // namespace sluice::ui
