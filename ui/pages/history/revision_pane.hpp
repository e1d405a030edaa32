#pragma once

#include "policy/changes.hpp"
#include "ui/pages/console.hpp"

class QVBoxLayout;

namespace sluice::ui {

class Button;
class Label;
class Pill;

/// A revision as the History page keeps it.
struct RevisionEntry {
  std::int64_t number = 0;
  Time time{};
  QString actor;
  QString note;
  std::int64_t undoes = 0;
  std::vector<Change> changes;
};
using RevisionEntryPtr = std::shared_ptr<const RevisionEntry>;

QString revisionName(std::int64_t number);  ///< r42

/// One revision's diff, and Undo.
class RevisionPane : public QWidget {
public:
  explicit RevisionPane(Console& console);

  /// `undoneBy` is the revision that took it back, or 0.
  void present(const RevisionEntryPtr& entry, std::int64_t undoneBy);

private:
  void showChanges();
  void showUndo();
  QString asText() const;

  Console& console_;
  RevisionEntryPtr entry_;
  std::int64_t undoneBy_ = 0;
  Label* title_;
  Pill* state_;
  Label* origin_;
  Label* note_;
  QVBoxLayout* changes_;
  Label* undoHelp_;
  Button* copy_;
  Button* undo_;
};

}  // namespace sluice::ui
