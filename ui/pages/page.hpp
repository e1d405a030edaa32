#pragma once

#include <span>

#include "ui/pages/console.hpp"
#include "ui/theme/icons.hpp"

namespace sluice::ui {

/// One of the window's pages. It is made when it is first opened, and the shell gives it its
/// margin. What a snapshot does not hold it gets through a Feed.
class Page : public QWidget {
  Q_OBJECT

public:
  /// While it is on show: on opening, with each snapshot, and when the draft, the policy or the
  /// session's state changes. Never before the first snapshot.
  virtual void refresh(const telemetry::SnapshotPtr& snapshot) = 0;

  /// Someone has led here, to show something in particular.
  virtual void reveal(const Place&) {}

  /// Whether there is a column on the right. The draft's Apply is in reach either way.
  virtual bool hasSidePane() const { return true; }
  /// What that column holds, with its own margins; null for the inspector. It is asked for at once,
  /// and the shell then owns it.
  virtual QWidget* sidePane() { return nullptr; }
};

struct PageEntry {
  const char* title;
  Icon icon;
  Page* (*make)(Console& console);

  /// As `--page` and Place spell it.
  QString name() const { return QString(title).toLower(); }
};

/// In the order of the navigation, and of Ctrl+1 and up.
std::span<const PageEntry> pageRegistry();

}  // namespace sluice::ui
