#pragma once

#include "ui/shell/actions.hpp"

class QStackedLayout;

namespace sluice::ui {

class Inspector;

/// The column on the right: the inspector or a page's own pane, over the draft's What-if and Apply.
class SideColumn : public QWidget {
  Q_OBJECT

public:
  SideColumn(Console& console, const Actions& actions);

  /// Null for the inspector. The column owns a pane from the first time that it is shown.
  void showPane(QWidget* pane);
  /// Shows the inspector on `limit`, with a way back to the page's own pane.
  void tune(const QString& limit);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  void refresh();

  Console& console_;
  Inspector* inspector_;
  QStackedLayout* panes_;
  QWidget* pagePane_ = nullptr;
  QWidget* back_ = nullptr;
  QWidget* foot_;
};

}  // namespace sluice::ui
