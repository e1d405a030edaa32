#pragma once

#include "ui/pages/page.hpp"

namespace sluice::ui {

class Button;
class Choice;
class Label;
class SearchField;
class Table;
class WhyPane;

/// The newest decisions that match a filter, and Why for the chosen one.
class RequestsPage : public Page {
public:
  explicit RequestsPage(Console& console);

  void refresh(const telemetry::SnapshotPtr& snapshot) override;
  void reveal(const Place& place) override;
  QWidget* sidePane() override;

private:
  using RecordPtr = std::shared_ptr<const telemetry::DecisionRecord>;

  /// What Why opens on by itself, until the operator chooses.
  enum class Opening { Nothing, NewestRefusal, NewestMatch };

  QLayout* makeToolbar();
  void changeFilter();
  void take(std::vector<telemetry::DecisionRecord> records);
  void showRows(std::vector<RecordPtr> records);
  void choose(const QString& id);
  QString emptyText() const;

  Console& console_;
  SearchField* search_;
  Choice* outcome_;
  Button* export_;
  Label* problem_;
  Table* table_;
  Label* foot_;
  WhyPane* why_;
  Feed* feed_;
  std::string filter_;       ///< the last that could be read
  std::string shownFilter_;  ///< the one that the rows answer
  /// The latest answer, and the older rows that the table holds under the pointer.
  QHash<QString, RecordPtr> known_;
  Opening opening_ = Opening::NewestRefusal;
};

}  // namespace sluice::ui
