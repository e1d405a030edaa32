#pragma once

#include "ui/pages/page.hpp"
#include "ui/pages/policy/sections.hpp"

namespace sluice::ui {

class ItemPane;
class SearchField;
class SectionView;
class Table;

/// Every field of the policy. All of its edits go to the draft.
class PolicyPage : public Page {
public:
  explicit PolicyPage(Console& console);

  /// Traffic changes nothing here, so this costs nothing unless the draft has moved.
  void refresh(const telemetry::SnapshotPtr& snapshot) override;
  /// The filter is a section's place in the file, such as `plans.pro`.
  void reveal(const Place& place) override;
  QWidget* sidePane() override;

private:
  QWidget* makeIndex();
  void offerAdditions(QWidget* button);
  void open(const Path& section);
  void showDraft();
  void showIndex();
  const Section& chosen() const;

  Console& console_;
  std::shared_ptr<const std::vector<Section>> sections_;
  QString chosenId_;
  bool isOutdated_ = true;
  SearchField* filter_;
  Table* index_;
  SectionView* view_;
  ItemPane* pane_;
};

}  // namespace sluice::ui
