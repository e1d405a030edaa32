#include "ui/shell/palette.hpp"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>

#include "ui/widgets/card.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

constexpr std::size_t kMostEntries = 12;
constexpr int kEntryHeight = 34;

}  // namespace

CommandPalette::CommandPalette(Console& console, const Actions& actions, QWidget* window)
    : QWidget(window),
      console_(console),
      actions_(actions),
      field_(new SearchField("A command, a tenant, a limit or a request id")),
      list_(new Table("Commands", {{"", 300, 1}, {"", 170, 0, Qt::AlignRight}}, kEntryHeight)),
      card_(new Card(column({padded(column({field_}), 10), list_}, 0), Card::Kind::Panel, 0)) {
  list_->horizontalHeader()->hide();
  list_->setFocusPolicy(Qt::NoFocus);
  list_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  card_->setFixedWidth(560);
  card_->layout()->setContentsMargins(1, 1, 1, 8);
  setLayout(padded(column({row({kStretch, card_, kStretch}), kStretch}), {0, 88, 0, 0}));
  hide();
  field_->installEventFilter(this);
  window->installEventFilter(this);
  connect(field_, &QLineEdit::textChanged, this, &CommandPalette::search);
  connect(list_, &QTableView::clicked, this, [this](const QModelIndex& at) { run(at.row()); });
}

void CommandPalette::open() {
  field_->clear();
  search();
  setGeometry(parentWidget()->rect());
  show();
  raise();
  field_->setFocus();
}

std::vector<CommandPalette::Entry> CommandPalette::entriesFor(const QString& typed) const {
  const QStringList words = typed.split(' ', Qt::SkipEmptyParts);
  std::vector<Entry> entries;
  const auto offer = [&](const QString& title, const QString& remark, std::function<void()> run) {
    const QString all = title + " " + remark;
    const auto found = [&](const QString& word) { return all.contains(word, Qt::CaseInsensitive); };
    if (entries.size() + 1 < kMostEntries && std::ranges::all_of(words, found)) {
      entries.push_back({title, remark, std::move(run)});
    }
  };
  for (const QList<QAction*>& group : actions_.groups()) {
    for (QAction* action : group) {
      if (!action->isEnabled() || action == actions_.palette) continue;
      offer(action->text(), action->shortcut().toString(QKeySequence::NativeText),
            [action] { action->trigger(); });
    }
  }
  if (words.isEmpty()) return entries;

  const Policy& policy = *console_.draft().policy();
  const auto tune = [this](const std::string& tenant, const std::string& limit) {
    return [this, who = qs(tenant), what = qs(limit)] { console_.tune(who, what); };
  };
  for (const auto& [name, tenant] : policy.tenants) offer(qs(name), "tenant", tune(name, ""));
  for (const Limit& limit : policy.limits)
    offer(qs(limit.name), "global limit", tune("", limit.name));
  for (const auto& [name, tenant] : policy.tenants) {
    for (const Limit& limit : tenant.limits)
      offer(qs(limit.name), "limit of " + qs(name), tune(name, limit.name));
  }
  entries.push_back({"Find “" + typed.trimmed() + "”", "in Requests",
                     [this, typed] { console_.showRequests({}, typed, true); }});
  return entries;
}

void CommandPalette::search() {
  entries_ = entriesFor(field_->text());
  QStringList ids;
  while (ids.size() < std::ssize(entries_)) ids << QString::number(ids.size());
  list_->setRows(ids, [entries = entries_](std::size_t i, int column) {
    return Cell{column == 0 ? Text(entries[i].title) : note(entries[i].remark)};
  });
  list_->setFixedHeight(static_cast<int>(ids.size()) * scaled(kEntryHeight));
  list_->select("0");
}

void CommandPalette::run(int row) {
  const std::function<void()> chosen = entries_.at(static_cast<std::size_t>(row)).run;
  dismiss();
  chosen();
}

void CommandPalette::dismiss() {
  // Hiding alone would pass the focus to the next button, which would then take Space.
  parentWidget()->setFocus();
  hide();
}

bool CommandPalette::eventFilter(QObject* watched, QEvent* event) {
  if (watched == parent() && event->type() == QEvent::Resize) setGeometry(parentWidget()->rect());
  if (watched != field_ || event->type() != QEvent::KeyPress) return false;
  const int current = list_->selectedId().toInt();
  const int count = static_cast<int>(entries_.size());
  switch (static_cast<QKeyEvent*>(event)->key()) {
    case Qt::Key_Tab:
    case Qt::Key_Down: list_->select(QString::number((current + 1) % count)); return true;
    case Qt::Key_Backtab:
    case Qt::Key_Up: list_->select(QString::number((current + count - 1) % count)); return true;
    case Qt::Key_Return:
    case Qt::Key_Enter: run(current); return true;
    case Qt::Key_Escape: dismiss(); return true;
    default: return false;
  }
}

void CommandPalette::mousePressEvent(QMouseEvent* event) {
  if (card_->geometry().contains(event->pos())) return;
  dismiss();
}

void CommandPalette::paintEvent(QPaintEvent*) {
  QPainter(this).fillRect(rect(), QColor(0, 0, 0, Theme::instance().isDark() ? 140 : 70));
}

}  // namespace sluice::ui
