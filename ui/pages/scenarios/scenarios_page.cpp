#include "ui/pages/scenarios/scenarios_page.hpp"

#include <QBoxLayout>
#include <QFileInfo>

#include "ui/pages/files.hpp"
#include "ui/pages/scenarios/chat_pane.hpp"
#include "ui/pages/scenarios/traffic_panel.hpp"
#include "ui/pages/scenarios/transport_bar.hpp"
#include "ui/pages/scenarios/variant_card.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/empty_state.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

/// In seconds: how much of an endless scenario the charts show at first, and in the end.
constexpr double kLeastShown = 20;
constexpr double kMostShown = 120;

Text problemText(const Error& error) {
  const QStringList lines = qs(error.what()).split('\n', Qt::SkipEmptyParts);
  const QString more = lines.size() > 1 ? QString(" (and %1 more)").arg(lines.size() - 1) : "";
  return strong("Not opened. ") + Text(lines.value(0) + more);
}

/// Keeps a figure and its unit on one line.
QString unbroken(QString figure) {
  return figure.replace(' ', "\u00a0").replace('/', "/\u2060");
}

}  // namespace

ScenariosPage::ScenariosPage(Console& console)
    : console_(console),
      feed_(console.session(), [this](const sim::PlayerView& view) { take(view); }) {
  if (!console.session().hasPlayer()) {
    setLayout(column({new EmptyState(
        Icon::Scenarios, "Scenarios play on simulated traffic",
        "This window shows a gateway's own traffic. To watch a lesson, or a scenario of your "
        "own, start another with: sluice --scenario deadline-day")}));
    return;
  }
  transport_ = new TransportBar(feed_);
  problem_ = new Banner(Tone::No);
  caption_ = (new Label({}, Type::Caption))->wrapped();
  sides_ = row({}, kCardGap);
  problem_->hide();
  // Room for a long caption, so that the charts stay put from one to the next.
  followTheme(this,
              [this] { caption_->setMinimumHeight(3 * caption_->minimumSizeHint().height()); });
  setLayout(column(
      {transport_, problem_, new Card(column({caption_}), Card::Kind::Panel, 12), {sides_, 1}},
      kCardGap));

  connect(problem_->addButton("Dismiss"), &Button::clicked, problem_, &QWidget::hide);
  connect(transport_, &TransportBar::openAsked, this, &ScenariosPage::open);
  connect(transport_, &TransportBar::copyAsked, this, &ScenariosPage::saveCopy);
  connect(transport_, &TransportBar::splitChosen, this, [this](bool split) {
    if (left_) left_->setVisible(split);
  });
}

QWidget* ScenariosPage::sidePane() {
  if (!hasSidePane()) return nullptr;
  traffic_ = new TrafficPanel(feed_);
  chat_ = new ChatPane(feed_);
  auto* present = new Button("Present", Button::Kind::Quiet);
  present->setToolTip(plainTip("Full screen, in large type (F11)"));
  connect(present, &Button::clicked, this,
          [this] { console_.setPresenting(!console_.isPresenting()); });
  connect(&console_, &Console::presentingChanged, present, [this, present] {
    present->setText(console_.isPresenting() ? "Stop presenting" : "Present");
  });
  return boxed(column(
      {padded(row({heading("Traffic"), kStretch, present}), {kPageMargin, kPageMargin, 8, 0}),
       {traffic_, 1},
       padded(column({chat_}), {kPageMargin, 8, kPageMargin, kPageMargin})},
      8));
}

void ScenariosPage::showEvent(QShowEvent*) {
  if (hasSidePane()) feed_.start();
}

void ScenariosPage::hideEvent(QHideEvent*) {
  feed_.stop();
}

/// It is read here first, so that a fault in it leaves the playing one alone.
void ScenariosPage::open(const QString& nameOrFile) {
  try {
    const sim::ScenarioPtr scenario = sim::loadScenario(nameOrFile.toStdString());
    if (scenario->own().sources.empty())
      throw Error(scenario->name + " has no [traffic.NAME] table");
  } catch (const Error& error) {
    problem_->set(Tone::No, problemText(error));
    return problem_->show();
  }
  problem_->hide();
  console_.session().openScenario(nameOrFile.toStdString());
  feed_.start();
}

void ScenariosPage::saveCopy() {
  if (!scenario_) return;
  const QString name = QFileInfo(qs(scenario_->name)).completeBaseName() + ".toml";
  askFileToSave(this, name, kTomlFiles, [this, copied = scenario_](const QString& path) {
    saveFile(console_, path, copied->text);
  });
}

void ScenariosPage::take(const sim::PlayerView& view) {
  if (scenario_ != view.scenario) arrangeFor(*view.scenario);
  scenario_ = view.scenario;
  transport_->refresh(view);
  showCaption(view.caption);
  showCharts(view);
  traffic_->refresh(view);
  chat_->refresh(view);
}

void ScenariosPage::arrangeFor(const sim::Scenario& scenario) {
  const bool restarted = scenario_ && scenario_->name == scenario.name;
  const bool split = restarted ? !left_->isHidden() : scenario.compare.has_value();
  clearLayout(sides_);
  left_ = new VariantCard("Left side", scenario, scenario.compare.value_or(1), axis_);
  right_ = new VariantCard("Right side", scenario, 0, axis_);
  for (VariantCard* side : {left_, right_}) {
    side->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    sides_->addWidget(side, 1);
  }
  left_->setVisible(split);
  transport_->setSplit(split);
}

void ScenariosPage::showCaption(const std::vector<sim::Span>& caption) {
  using enum sim::Span::Kind;
  Text text;
  for (const auto& [words, kind] : caption) {
    text += kind == Words ? Text(qs(words))
                          : strong(unbroken(qs(words)), kind == OwnFigure ? Tone::Ok : Tone::No);
  }
  caption_->setText(text);
}

void ScenariosPage::showCharts(const sim::PlayerView& view) {
  const auto& samples = view.sides.front().samples;
  const double reached = samples.empty() ? 0 : toSeconds(samples.back().at);
  const double least = scenario_->duration ? toSeconds(*scenario_->duration) : kLeastShown;
  const double end = std::max(reached, least);
  axis_.setRange(std::max(0.0, end - std::max(least, kMostShown)), end);

  const Duration maxWait = console_.session().policy()->queue.lanes.front().maxWait;
  const bool split = !left_->isHidden();
  right_->refresh(view, maxWait);
  if (split) left_->refresh(view, maxWait);
  for (std::size_t i = 0; i < right_->charts().size(); ++i) {
    Chart& left = *left_->charts()[i];
    Chart& right = *right_->charts()[i];
    // An axis that reaches 2 has no half of a request on it.
    const double lowest = scenario_->charts[i].scale() == sim::Scale::Count ? 2 : 0;
    const double top =
        std::max(lowest, split ? roundCeiling(std::max(left.peak(), right.peak())) : 0);
    left.setLeastTop(top);
    right.setLeastTop(top);
  }
}

}  // namespace sluice::ui
