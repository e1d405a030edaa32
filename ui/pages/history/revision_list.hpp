#pragma once

#include "ui/pages/history/revision_pane.hpp"
#include "ui/widgets/button.hpp"

namespace sluice::ui {

class Table;

/// The policy's revisions, newest first. Each is fetched once.
class RevisionList : public QWidget {
public:
  RevisionList(Console& console, RevisionPane& pane);

protected:
  void hideEvent(QHideEvent* event) override;

private:
  std::optional<admin::Call<std::vector<control::Revision>>> newerRevisions() const;
  void fetchOlder();
  void take(const std::vector<control::Revision>& revisions);
  void showRows();
  void showChosen();

  Console& console_;
  RevisionPane& pane_;
  std::map<std::int64_t, RevisionEntryPtr, std::greater<>> entries_;  ///< with no gap
  std::map<std::int64_t, std::int64_t> undoneBy_;
  bool opensOnLatest_ = true;
  Table* table_;
  Button* older_;
};

}  // namespace sluice::ui
