#pragma once

#include "ui/shell/actions.hpp"

namespace sluice::ui {

class SearchField;
class Table;

/// Finds a command, a tenant, a limit or a request by what is typed. It covers its window, and a
/// click beside it closes it.
class CommandPalette : public QWidget {
  Q_OBJECT

public:
  CommandPalette(Console& console, const Actions& actions, QWidget* window);

  void open();

protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

private:
  struct Entry {
    QString title;
    QString remark;
    std::function<void()> run;
  };

  std::vector<Entry> entriesFor(const QString& typed) const;
  void search();
  void run(int row);
  void dismiss();

  Console& console_;
  const Actions& actions_;
  SearchField* field_;
  Table* list_;
  QWidget* card_;
  std::vector<Entry> entries_;
};

}  // namespace sluice::ui
