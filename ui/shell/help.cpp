#include "ui/shell/help.hpp"

#include <QApplication>

#include "ui/models/words.hpp"
#include "ui/widgets/dialog.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

QLayout* shortcutList(const Actions& actions) {
  auto* list = column({new Label(strong("Keys"))}, 5);
  for (const QList<QAction*>& group : actions.groups()) {
    for (const QAction* action : group) {
      const QString keys = action->shortcut().toString(QKeySequence::NativeText);
      if (!keys.isEmpty())
        list->addLayout(row({new Label(action->text()), kStretch, new Label(note(keys))}, 24));
    }
  }
  list->addStretch();
  return list;
}

QLayout* explained(QWidget* sample, const QString& meaning) {
  QWidget* holder = boxed(row({sample, kStretch}, 0));
  holder->setFixedWidth(scaled(88));
  return row({holder, {footnote(meaning), 1}}, 10);
}

QLayout* legend() {
  using telemetry::TenantState;
  const auto bar = [](const Level& level) {
    auto* sample = new BucketBar(level);
    sample->setFixedWidth(72);
    return sample;
  };
  const auto pill = [](TenantState state) { return new Pill(toneOf(state), stateText(state)); };
  return column(
      {new Label(strong("Bars")),
       explained(
           bar({.available = 0.7}),
           "Solid is available and empty is spent. A limit per user shows its emptiest user."),
       explained(bar({.available = 0.4, .reserved = 0.4}),
                 "Hatched is reserved by running requests. What they do not use comes back."),
       explained(bar({.inDebt = true}), "In debt: replies used more than was reserved."),
       explained(bar({.available = 0.5, .tone = Tone::Muted}),
                 "In shadow: it counts, but refuses nothing."),
       new Label(strong("States")),
       explained(pill(TenantState::Throttled), "This gateway is refusing its requests."),
       explained(pill(TenantState::Queued), "Its requests are waiting their turn."),
       explained(pill(TenantState::NearLimit), "One of its limits is nearly empty."),
       new Label(strong("Sliders")),
       footnote("The tick on a slider is the highest demand seen lately."), kStretch},
      10);
}

}  // namespace

void showHelp(QWidget* window, const Actions& actions) {
  auto* dialog = new Dialog(window, "Sluice " + QApplication::applicationVersion(),
                            row({shortcutList(actions), {legend(), 1}}, 36), "Close");
  dialog->setMinimumWidth(scaled(700));
  dialog->open();
}

}  // namespace sluice::ui
