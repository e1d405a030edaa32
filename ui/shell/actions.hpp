#pragma once

#include <QAction>

#include "ui/pages/console.hpp"

namespace sluice::ui {

/// Everything that has a shortcut or a place in the menu. The menu, the help and the command
/// palette are made from these. Those that need the window are left for it to connect.
class Actions : public QObject {
  Q_OBJECT

public:
  Actions(Console& console, QWidget* window);

  /// In the order to list them.
  const std::vector<QList<QAction*>>& groups() const { return groups_; }

  QAction* palette = nullptr;
  QAction* filter = nullptr;
  QAction* pause = nullptr;
  QAction* apply = nullptr;
  QAction* discard = nullptr;
  QAction* undo = nullptr;
  QAction* open = nullptr;
  QAction* help = nullptr;

private:
  QAction* add(const QString& text, const QKeySequence& keys = {});
  void addPages();
  void addEditing();
  void addViewing();
  void addThemes();
  void update();

  Console& console_;
  QWidget& window_;
  std::vector<QList<QAction*>> groups_;
};

}  // namespace sluice::ui
