#pragma once

#include "ui/pages/console.hpp"

namespace sluice::ui {

inline constexpr const char* kTomlFiles = "TOML (*.toml)";

using FileTaker = std::function<void(const QString& path)>;

/// These ask for a file while the charts keep moving. `kind` is a filter: "CSV (*.csv)".
void askFileToOpen(QWidget* parent, const QString& title, const QString& kind, FileTaker take);
void askFileToSave(QWidget* parent, const QString& name, const QString& kind, FileTaker take);

/// Writes all of `bytes` or leaves the file as it was, and tells the operator which.
void saveFile(Console& console, const QString& path, std::string_view bytes);

/// Asks where to, then saves the gateway's CSV form of `request`.
void exportCsv(Console& console, QWidget* parent, const QString& name, admin::Request request);

}  // namespace sluice::ui
