#pragma once

#include "ui/pages/console.hpp"
#include "ui/pages/policy/sections.hpp"

namespace sluice::ui {

class Button;
class Form;
class Label;
class SourceView;
class Table;

/// One section of the draft: its own fields, its limits and its keys.
class SectionView : public QWidget {
  Q_OBJECT

public:
  explicit SectionView(Console& console);

  void present(const Section& section);
  /// The chosen limit or key; empty if there is none.
  const Path& item() const { return item_; }
  void chooseItem(const Path& path);

Q_SIGNALS:
  void itemChosen();
  void userAdded(const sluice::Path& path);

private:
  QLayout* makeHead();
  QWidget* makeItemCard(const QString& title, Table* table, Button* add);
  void showLimits();
  void showKeys();
  void removeSection();

  Console& console_;
  Section section_;
  Path item_;
  std::vector<Path> items_;  ///< in the two tables
  Label* title_;
  Label* about_;
  Button* addUser_;
  Button* remove_;
  Form* form_;
  Table* limits_;
  Table* keys_;
  SourceView* source_;
  QWidget* sourceCard_;
  QWidget* formCard_;
  QWidget* limitsCard_;
  QWidget* keysCard_;
};

}  // namespace sluice::ui
