#include "ui/widgets/table_model.hpp"

#include <algorithm>
#include <limits>

namespace sluice::ui {

TableModel::TableModel(std::vector<Column> columns, QObject* parent)
    : QAbstractTableModel(parent), columns_(std::move(columns)) {}

void TableModel::setRows(QStringList ids, CellSource source) {
  const bool keepPlaces = held_ && !rows_.empty();
  if (keepPlaces) holdRows(ids);
  ids_ = std::move(ids);
  source_ = std::move(source);
  keepPlaces ? announceCells() : arrange();
}

void TableModel::setHeld(bool held) {
  if (std::exchange(held_, held) && !held) arrange();
}

void TableModel::holdRows(const QStringList& ids) {
  QHash<QString, std::size_t> positions;
  std::size_t next = 0;
  for (const QString& id : ids) positions.insert(id, next++);
  waiting_ = static_cast<int>(ids.size());
  for (Row& row : rows_) {
    if (const auto found = positions.constFind(row.id); found != positions.cend()) {
      row.index = *found;
      row.last.clear();
      --waiting_;
    } else if (row.last.empty()) {
      for (int column = 0; column < columnCount(); ++column) {
        row.last.push_back(source_(row.index, column));
      }
    }
  }
}

void TableModel::arrange() {
  std::vector<Row> rows;
  rows.reserve(static_cast<std::size_t>(ids_.size()));
  for (const QString& id : std::as_const(ids_)) rows.push_back({id, rows.size()});
  if (sortColumn_ >= 0) {
    std::vector<std::pair<double, QString>> keys;
    keys.reserve(rows.size());
    for (const Row& row : rows) {
      const Cell key = source_(row.index, sortColumn_);
      keys.emplace_back(key.number.value_or(std::numeric_limits<double>::lowest()),
                        key.number ? QString() : key.text.plain().toCaseFolded());
    }
    std::ranges::stable_sort(rows, [&](const Row& a, const Row& b) {
      return sortOrder_ == Qt::AscendingOrder ? keys[a.index] < keys[b.index]
                                              : keys[b.index] < keys[a.index];
    });
  }

  // The view sees rows come and go only at the end, and follows identities itself.
  const int before = rowCount();
  const int after = static_cast<int>(rows.size());
  if (after > before) beginInsertRows({}, before, after - 1);
  if (after < before) beginRemoveRows({}, after, before - 1);
  rows_ = std::move(rows);
  waiting_ = 0;
  if (after > before) endInsertRows();
  if (after < before) endRemoveRows();
  announceCells();
}

void TableModel::announceCells() {
  if (!rows_.empty()) Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

void TableModel::sort(int column, Qt::SortOrder order) {
  sortColumn_ = column;
  sortOrder_ = order;
  arrange();
}

Cell TableModel::cell(int row, int column) const {
  const Row& found = rows_.at(static_cast<std::size_t>(row));
  if (!found.last.empty()) return found.last[static_cast<std::size_t>(column)];
  // Between a new source and its rows' arrangement, an old position may be past its end.
  return std::cmp_less(found.index, ids_.size()) ? source_(found.index, column) : Cell{};
}

QString TableModel::idAt(int row) const {
  return row >= 0 && row < rowCount() ? rows_[static_cast<std::size_t>(row)].id : QString();
}

int TableModel::rowOf(const QString& id) const {
  const auto found = std::ranges::find(rows_, id, &Row::id);
  return found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
}

int TableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(columns_.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::AccessibleTextRole)) return {};
  return cell(index.row(), index.column()).text.plain();
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || role != Qt::DisplayRole) return {};
  return columns_.at(static_cast<std::size_t>(section)).title;
}

}  // namespace sluice::ui
