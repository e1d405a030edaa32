#pragma once

#include <QTableView>

#include "ui/widgets/table_model.hpp"

namespace sluice::ui {

/// A live table. The selection follows a row's identity, and rows stay put under the pointer.
/// Put it in a Card with no padding.
class Table : public QTableView {
  Q_OBJECT

public:
  Table(const QString& name, std::vector<Column> columns, int rowHeight = 38);

  /// A row for each of `items`, known by `idOf(item)`. `cellOf(item, column)` is kept, and is asked
  /// only for the cells that are painted or sorted.
  template <class ColumnName = int, class Item, class IdOf, class CellOf>
  void setRows(std::vector<Item> items, const IdOf& idOf, CellOf cellOf) {
    QStringList ids;
    for (const Item& item : items) ids << asId(std::invoke(idOf, item));
    setRows(std::move(ids),
            [all = std::move(items), cell = std::move(cellOf)](std::size_t index, int column) {
              return cell(all[index], static_cast<ColumnName>(column));
            });
  }
  void setRows(QStringList ids, TableModel::CellSource source);
  const TableModel& rows() const { return *model_; }

  QString selectedId() const { return selected_; }
  /// Emits nothing. The row need not have arrived yet.
  void select(const QString& id);

  /// Lets rows that are held under the pointer move, as when the operator has asked for others.
  void release() { point({}); }

  /// Shown in place of the rows when there are none.
  void setEmptyText(const QString& text);
  /// A click on a heading sorts by it, then the other way, then not at all.
  Table* sortable();
  /// Exactly as tall as its rows, for a short table among other things.
  Table* fitted();

  /// Where a cell's text is, in the viewport.
  QRect textRect(const QModelIndex& index) const;
  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;

Q_SIGNALS:
  /// By the user.
  void selected(const QString& id);
  /// A double click, or Enter.
  void opened(const QString& id);
  void linkClicked(const QString& id, int column);

protected:
  bool viewportEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void keyboardSearch(const QString&) override {}
  void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
  class Header;
  class Delegate;
  class TypingWatch;

  static QString asId(QString id) { return id; }
  static QString asId(const std::string& id) { return qs(id); }

  /// Runs a change of the model, and finds the selected row again afterwards.
  void keepingSelection(const std::function<void()>& change);
  void choose(int row);
  void point(const std::optional<QPoint>& at);
  void showTip(const QHelpEvent& event);
  void fitColumns();
  QRect contentOf(QRect cell, int column) const;

  TableModel* model_;
  QObject* typingWatch_;
  QString selected_;
  QString emptyText_;
  int rowHeight_;
  int pointedRow_ = -1;
  QModelIndex pointedLink_;
  bool fitted_ = false;
  bool byKeyboard_ = false;
};

}  // namespace sluice::ui
