#pragma once

// Arrangements that several pages share.

#include "ui/widgets/card.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {

/// A table that fills its card, under `head` if there is one.
Card* tableCard(QWidget* table, QLayout* head = nullptr);

/// An input under its name, as in a dialog.
QLayout* labelled(const QString& name, QWidget* input, const QString& help = {});

/// Names on the left and their values on the right, for a side pane.
class Facts : public QWidget {
public:
  struct Fact {
    QString name;
    QString value;

    bool operator==(const Fact&) const = default;
  };

  Facts();

  /// Those with no value are left out.
  void set(std::vector<Fact> facts);

private:
  std::vector<Fact> facts_;
};

}  // namespace sluice::ui
