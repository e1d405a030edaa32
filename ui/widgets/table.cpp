#include "ui/widgets/table.hpp"

#include <QAbstractItemDelegate>
#include <QApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/theme/box.hpp"
#include "ui/widgets/gauges.hpp"

namespace sluice::ui {
namespace {

constexpr int kHeaderHeight = 32;
constexpr int kBarTextWidth = 42;

const Column& columnOf(const TableModel& model, int column) {
  return model.columns()[static_cast<std::size_t>(column)];
}

void paintCell(QPainter& painter, QRect box, const Cell& cell, Qt::Alignment align) {
  if (const auto* pill = std::get_if<PillMark>(&cell.picture)) {
    if (align & Qt::AlignRight) box.setLeft(box.right() + 1 - pillWidth(cell.text.plain()));
    paintPill(painter, box, pill->tone, cell.text.plain());
  } else if (const auto* level = std::get_if<Level>(&cell.picture)) {
    const int words =
        cell.text.isEmpty() ? 0 : std::max(scaled(kBarTextWidth), textWidth(cell.text) + 8);
    paintBucketBar(painter, box.adjusted(0, 0, -words, 0), *level);
    paintText(painter, box, cell.text, Type::Body, Tone::Text, Qt::AlignRight);
  } else if (const auto* spark = std::get_if<Spark>(&cell.picture)) {
    paintSparkline(painter, QRect(box.x(), box.center().y() - 9, box.width(), 19), spark->values,
                   spark->tone);
  } else if (cell.detail.isEmpty()) {
    paintText(painter, box, cell.text, Type::Body, Tone::Text, align);
  } else {
    paintText(painter, box.translated(0, -scaled(9)), cell.text, Type::Body, Tone::Text, align);
    paintText(painter, box.translated(0, scaled(9)), cell.detail, Type::Small, Tone::Muted, align);
  }
}

}  // namespace

class Table::Header : public QHeaderView {
public:
  explicit Header(Table* table) : QHeaderView(Qt::Horizontal, table), table_(*table) {
    setSectionResizeMode(Fixed);
    setMinimumSectionSize(1);
    setSortIndicator(-1, Qt::AscendingOrder);
  }

  QSize sizeHint() const override { return {0, scaled(kHeaderHeight)}; }

protected:
  void paintSection(QPainter* painter, const QRect& rect, int section) const override {
    const Column& spec = columnOf(table_.rows(), section);
    const bool sorted = section == sortIndicatorSection();
    Text title = strong(spec.title);
    if (sorted) title += sortIndicatorOrder() == Qt::AscendingOrder ? " ↑" : " ↓";
    paintText(*painter, table_.contentOf(rect, section), title, Type::Small,
              sorted ? Tone::Text : Tone::Muted, spec.align);
  }

private:
  const Table& table_;
};

class Table::Delegate : public QAbstractItemDelegate {
public:
  explicit Delegate(Table* table) : QAbstractItemDelegate(table), table_(*table) {}

  QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override { return {}; }

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const Colors& c = colors();
    const QRect& box = option.rect;
    if (table_.rows().idAt(index.row()) == table_.selected_) {
      painter->fillRect(box, c.raised);
      if (box.x() == 0)
        painter->fillRect(0, box.y(), table_.hasFocus() ? 3 : 2, box.height(), c.ok);
    } else if (index.row() == table_.pointedRow_) {
      painter->fillRect(box, QColor(c.raised.red(), c.raised.green(), c.raised.blue(), 110));
    }
    painter->fillRect(box.x(), box.y(), box.width(), 1, c.line);
    paintCell(*painter, table_.contentOf(box, index.column()),
              table_.rows().cell(index.row(), index.column()),
              columnOf(table_.rows(), index.column()).align);
    if (index == table_.pointedLink_) {
      const QRect words = table_.textRect(index);
      painter->fillRect(words.x(), words.center().y() + scaled(8), words.width(), 1, c.muted);
    }
  }

private:
  const Table& table_;
};

/// Someone who types a filter wants its rows, wherever the pointer was left.
class Table::TypingWatch : public QObject {
public:
  explicit TypingWatch(Table* table) : QObject(table), table_(*table) {}

  bool eventFilter(QObject* watched, QEvent* event) override {
    if (event->type() == QEvent::KeyPress && watched->inherits("QLineEdit")) table_.point({});
    return false;
  }

private:
  Table& table_;
};

Table::Table(const QString& name, std::vector<Column> columns, int rowHeight)
    : model_(new TableModel(std::move(columns), this)),
      typingWatch_(new TypingWatch(this)),
      rowHeight_(rowHeight) {
  setAccessibleName(name);
  setHorizontalHeader(new Header(this));
  setItemDelegate(new Delegate(this));
  setModel(model_);
  setShowGrid(false);
  setMouseTracking(true);
  setTabKeyNavigation(false);
  setAutoScroll(false);
  setSelectionMode(NoSelection);
  setEditTriggers(NoEditTriggers);
  setVerticalScrollMode(ScrollPerPixel);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  verticalHeader()->hide();
  verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
  verticalHeader()->setDefaultSectionSize(scaled(rowHeight_));
  connect(&Theme::instance(), &Theme::changed, this, [this] {
    verticalHeader()->setDefaultSectionSize(scaled(rowHeight_));
    fitColumns();
  });
  connect(this, &QTableView::pressed, this, [this](const QModelIndex& at) { choose(at.row()); });
  connect(this, &QTableView::doubleClicked, this, [this] { Q_EMIT opened(selected_); });
  connect(this, &QTableView::clicked, this, [this](const QModelIndex& at) {
    if (at == pointedLink_) Q_EMIT linkClicked(model_->idAt(at.row()), at.column());
  });
}

void Table::setRows(QStringList ids, TableModel::CellSource source) {
  const int before = model_->rowCount();
  keepingSelection([&] { model_->setRows(std::move(ids), std::move(source)); });
  if (fitted_ && before != model_->rowCount()) updateGeometry();
}

void Table::select(const QString& id) {
  if (id == selected_) return;
  keepingSelection([&] { selected_ = id; });
  if (pointedRow_ < 0 && currentIndex().isValid()) scrollTo(currentIndex());
  viewport()->update();
}

void Table::keepingSelection(const std::function<void()>& change) {
  const bool byKeyboard = std::exchange(byKeyboard_, false);
  change();
  const QModelIndex current = model_->index(model_->rowOf(selected_), 0);
  if (current.row() != currentIndex().row()) setCurrentIndex(current);
  byKeyboard_ = byKeyboard;
}

void Table::choose(int row) {
  if (row < 0 || model_->idAt(row) == selected_) return;
  selected_ = model_->idAt(row);
  viewport()->update();
  Q_EMIT selected(model_->idAt(row));
}

void Table::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
  QTableView::currentChanged(current, previous);
  if (!byKeyboard_) return;
  scrollTo(current);
  choose(current.row());
}

void Table::keyPressEvent(QKeyEvent* event) {
  const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  if (enter && !selected_.isEmpty()) return Q_EMIT opened(selected_);
  byKeyboard_ = true;
  QTableView::keyPressEvent(event);
  byKeyboard_ = false;
}

void Table::setEmptyText(const QString& text) {
  if (std::exchange(emptyText_, text) != text) viewport()->update();
}

Table* Table::sortable() {
  QHeaderView* header = horizontalHeader();
  header->setSectionsClickable(true);
  header->setSortIndicatorClearable(true);
  connect(header, &QHeaderView::sortIndicatorChanged, this, [this](int by, Qt::SortOrder order) {
    keepingSelection([&] { model_->sort(by, order); });
    horizontalHeader()->viewport()->update();
  });
  return this;
}

Table* Table::fitted() {
  fitted_ = true;
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  return this;
}

QSize Table::sizeHint() const {
  const int shown = fitted_ ? std::max(1, model_->rowCount()) : 4;
  return {240, scaled(kHeaderHeight) + shown * scaled(rowHeight_)};
}

QSize Table::minimumSizeHint() const {
  return {120, fitted_ ? sizeHint().height() : scaled(kHeaderHeight + rowHeight_)};
}

QRect Table::contentOf(QRect cell, int column) const {
  const bool last = columnViewportPosition(column) + columnWidth(column) >= viewport()->width();
  return cell.adjusted(column == 0 ? 12 : 8, 0, last ? -12 : -8, 0);
}

QRect Table::textRect(const QModelIndex& index) const {
  QRect box = contentOf(visualRect(index), index.column());
  const int words =
      std::min(box.width(), textWidth(model_->cell(index.row(), index.column()).text));
  if (columnOf(*model_, index.column()).align & Qt::AlignRight)
    box.setLeft(box.right() + 1 - words);
  box.setWidth(words);
  return box;
}

void Table::point(const std::optional<QPoint>& at) {
  at ? qApp->installEventFilter(typingWatch_) : qApp->removeEventFilter(typingWatch_);
  keepingSelection([&] { model_->setHeld(at.has_value()); });
  const QModelIndex index = at ? indexAt(*at) : QModelIndex();
  const bool onLink = index.isValid() && model_->cell(index.row(), index.column()).isLink &&
                      textRect(index).adjusted(-4, 0, 4, 0).contains(*at);
  const QModelIndex link = onLink ? index : QModelIndex();
  if (index.row() == pointedRow_ && link == pointedLink_) return;
  pointedRow_ = index.row();
  pointedLink_ = link;
  viewport()->setCursor(onLink ? Qt::PointingHandCursor : Qt::ArrowCursor);
  viewport()->update();
}

void Table::showTip(const QHelpEvent& event) {
  const QModelIndex index = indexAt(event.pos());
  const Cell cell = index.isValid() ? model_->cell(index.row(), index.column()) : Cell{};
  const bool cut = textWidth(cell.text) > contentOf(visualRect(index), index.column()).width();
  const QString tip = cell.tip.isEmpty() && cut ? cell.text.plain() : cell.tip;
  QToolTip::showText(event.globalPos(), plainTip(tip), viewport(), visualRect(index));
}

bool Table::viewportEvent(QEvent* event) {
  switch (event->type()) {
    case QEvent::MouseMove:
    case QEvent::MouseButtonPress: point(static_cast<QMouseEvent*>(event)->pos()); break;
    case QEvent::Leave:
    case QEvent::Hide: point({}); break;
    case QEvent::ToolTip: showTip(*static_cast<QHelpEvent*>(event)); return true;
    default: break;
  }
  return QTableView::viewportEvent(event);
}

void Table::paintEvent(QPaintEvent* event) {
  QTableView::paintEvent(event);
  QPainter painter(viewport());
  const QRect all = viewport()->rect();
  if (model_->rowCount() == 0) {
    painter.fillRect(0, 0, all.width(), 1, colors().line);
    paintText(painter, all, emptyText_, Type::Body, Tone::Muted, Qt::AlignHCenter);
  } else if (model_->waitingRows() > 0 && !fitted_) {
    const QString words = QString("Held under the pointer: %L1 new").arg(model_->waitingRows());
    const int across = textWidth(words, Type::Small) + 24;
    const QRect box((all.width() - across) / 2, all.bottom() - 34, across, 26);
    paintBox(painter, box, colors().raised, colors().edge, 13);
    paintText(painter, box, words, Type::Small, Tone::Text, Qt::AlignHCenter);
  }
}

void Table::resizeEvent(QResizeEvent* event) {
  QTableView::resizeEvent(event);
  fitColumns();
}

void Table::fitColumns() {
  std::vector<int> shown;
  int spare = viewport()->width();
  for (int i = 0; i < model_->columnCount(); ++i) {
    shown.push_back(i);
    spare -= scaled(columnOf(*model_, i).width);
  }
  const auto dropOrder = [this](int i) { return columnOf(*model_, i).dropOrder; };
  while (spare < 0) {
    const auto next = std::ranges::max_element(shown, {}, dropOrder);
    if (dropOrder(*next) == 0) break;
    spare += scaled(columnOf(*model_, *next).width);
    shown.erase(next);
  }
  for (int i = 0; i < model_->columnCount(); ++i) {
    setColumnHidden(i, std::ranges::find(shown, i) == shown.end());
  }
  int shares = 0;
  for (const int i : shown) shares += columnOf(*model_, i).stretch;
  for (const int i : shown) {
    const Column& spec = columnOf(*model_, i);
    const int extra = i == shown.back() ? spare : spare * spec.stretch / std::max(shares, 1);
    setColumnWidth(i, scaled(spec.width) + extra);
    spare -= extra;
    shares -= spec.stretch;
  }
}

}  // namespace sluice::ui
