#pragma once

#include "ui/pages/console.hpp"

class QStackedLayout;

namespace sluice::ui {

class Button;
class Facts;
class Label;
class LeadUp;
class Pill;
class Table;

/// What the engine recorded when it decided one request. It keeps that request, however long ago
/// it left the table, and follows it until it is over.
class WhyPane : public QWidget {
public:
  explicit WhyPane(Console& console);

  void explain(const telemetry::DecisionRecord& record);
  void clear();
  bool isEmpty() const { return !record_; }

private:
  QWidget* makeExplanation();
  void showRecord();
  void showChecks();
  void fetchRevisions();
  /// "plan citizen, r42": where a limit was set, and by which revision if that is known.
  QString setBy(const telemetry::CheckRecord& check) const;
  QString asText() const;
  void raiseLimit();

  Console& console_;
  std::optional<telemetry::DecisionRecord> record_;
  std::vector<control::Revision> revisions_;  ///< up to the record's own, newest first
  QStackedLayout* states_;
  Pill* outcome_;
  Label* identity_;
  Label* headline_;
  Label* particulars_;
  LeadUp* leadUp_;
  Table* checks_;
  QWidget* checksCard_;
  Label* charge_;
  Facts* facts_;
  Button* raise_;
};

}  // namespace sluice::ui
