#pragma once

#include <QWidget>

namespace sluice::ui {

/// The box that everything else stands in.
class Card : public QWidget {
  Q_OBJECT

public:
  /// Panel stands on a page. Inset stands on a panel, such as the inspector.
  enum class Kind { Panel, Inset };

  explicit Card(QLayout* content, Kind kind = Kind::Panel, int padding = 12);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  Kind kind_;
};

/// A table that fills its card, under `head` if there is one.
Card* tableCard(QWidget* table, QLayout* head = nullptr);

}  // namespace sluice::ui
