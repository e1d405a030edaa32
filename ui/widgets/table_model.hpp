#pragma once

#include <QAbstractTableModel>
#include <functional>
#include <variant>

#include "ui/widgets/gauges.hpp"

namespace sluice::ui {

struct Column {
  QString title;
  int width = 80;   ///< the least it needs, padding included
  int stretch = 0;  ///< its share of any spare width
  Qt::Alignment align = Qt::AlignLeft;
  int dropOrder = 0;  ///< in a narrow table, columns are hidden from the highest down; 0 never is
};

struct PillMark {
  Tone tone = Tone::Muted;
};

struct Spark {
  std::vector<float> values;
  Tone tone = Tone::Ok;
};

struct Cell {
  /// On a pill, right of a bar, and unseen behind a sparkline.
  Text text;
  std::variant<std::monostate, PillMark, Level, Spark> picture;
  std::optional<double> number;  ///< what it sorts by; left out, its text
  QString detail;                ///< a second, muted line
  QString tip;                   ///< plain text
  bool isLink = false;           ///< a click on its text emits Table::linkClicked
};

/// Rows with identities. Cells are made only as they are painted or sorted, from a function that
/// owns what it reads (capture the snapshot's shared pointer).
class TableModel : public QAbstractTableModel {
  Q_OBJECT

public:
  using CellSource = std::function<Cell(std::size_t index, int column)>;

  explicit TableModel(std::vector<Column> columns, QObject* parent = nullptr);

  /// `source` is asked by position in `ids`, which are unique.
  void setRows(QStringList ids, CellSource source);
  /// While held, rows keep their places and only their cells change. New rows wait.
  void setHeld(bool held);
  int waitingRows() const { return waiting_; }

  const std::vector<Column>& columns() const { return columns_; }
  Cell cell(int row, int column) const;
  QString idAt(int row) const;
  int rowOf(const QString& id) const;  ///< -1 if there is none

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  /// Column -1 is the order that the rows came in.
  void sort(int column, Qt::SortOrder order) override;

private:
  struct Row {
    QString id;
    std::size_t index = 0;
    std::vector<Cell> last;  ///< of a held row that the source no longer has
  };

  void holdRows(const QStringList& ids);
  void arrange();
  void announceCells();

  std::vector<Column> columns_;
  QStringList ids_;
  CellSource source_;
  std::vector<Row> rows_;
  int sortColumn_ = -1;
  Qt::SortOrder sortOrder_ = Qt::AscendingOrder;
  bool held_ = false;
  int waiting_ = 0;
};

}  // namespace sluice::ui
