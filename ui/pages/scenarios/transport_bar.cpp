#include "ui/pages/scenarios/transport_bar.hpp"

#include <QBoxLayout>

#include "sim/player/player.hpp"
#include "ui/pages/files.hpp"
#include "ui/widgets/chart_axis.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

constexpr std::array<double, 4> kPlaySpeeds = {0.5, 1, 10, 60};
/// Open and Save, which follow the scenarios.
constexpr int kMenuCommands = 2;

QString playTimeText(Duration time) {
  return ChartAxis(ChartAxis::Kind::Elapsed).labelOf(std::floor(toSeconds(time)));
}

}  // namespace

TransportBar::TransportBar(PlayerFeed& feed)
    : feed_(feed),
      menu_(new ComboBox("Scenario")),
      play_(new Button(Icon::Pause, "Play or pause", Button::Kind::Primary)),
      progress_(new BucketBar({.tone = Tone::Ok})),
      time_(new Label({}, Type::Body, Tone::Muted)),
      speed_(new Choice("Speed", {"0.5×", "1×", "10×", "60×"}, 1)),
      split_(new Choice("View", {"Single", "Split"})) {
  auto* restart = new Button("Restart");
  followTheme(this, [this] { menu_->setFont(typeface(Type::Lead, true)); });
  menu_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  menu_->setMaxVisibleItems(16);
  menu_->setFocusPolicy(Qt::TabFocus);
  progress_->setAccessibleName("Progress");
  setLayout(row(
      {menu_, play_, restart, {padded(row({progress_}), {8, 0, 8, 0}), 1}, time_, speed_, split_}));
  listScenarios();

  connect(menu_, &QComboBox::activated, this, &TransportBar::choose);
  connect(play_, &Button::clicked, this, &TransportBar::togglePlay);
  connect(restart, &Button::clicked, this, [this] {
    if (scenario_) Q_EMIT openAsked(qs(scenario_->name));
  });
  connect(speed_, &Choice::chosen, this, [this](int index) {
    const double speed = kPlaySpeeds.at(static_cast<std::size_t>(index));
    feed_.send([speed](sim::Player& player) { player.setSpeed(speed); });
  });
  connect(split_, &Choice::chosen, this, [this](int index) { Q_EMIT splitChosen(index == 1); });
}

void TransportBar::listScenarios() {
  for (const auto& [name, text] : sim::shippedScenarios()) {
    const sim::ScenarioPtr scenario = sim::loadScenario(name);
    menu_->addItem(qs(scenario->title), qs(name));
    menu_->setItemData(menu_->count() - 1, plainTip(qs(scenario->lesson)), Qt::ToolTipRole);
  }
  menu_->addItems({"Open a file…", "Save a copy…"});
}

void TransportBar::refresh(const sim::PlayerView& view) {
  if (std::exchange(scenario_, view.scenario) != view.scenario) {
    const QString name = qs(scenario_->name);
    if (menu_->findData(name) < 0) {
      menu_->insertItem(menu_->count() - kMenuCommands, oneLine(qs(scenario_->title)).left(28),
                        name);
    }
    menu_->setCurrentIndex(menu_->findData(name));
  }
  paused_ = view.paused;
  finished_ = view.finished();
  play_->setGlyph(paused_ ? Icon::Play : Icon::Pause);

  const auto& duration = scenario_->duration;
  const double done = duration ? toSeconds(view.position) / toSeconds(*duration) : 0;
  progress_->set({.available = std::min(done, 1.0), .tone = Tone::Ok});
  time_->setText(playTimeText(view.position) +
                 (duration ? " / " + playTimeText(*duration) : ", no end"));
  const auto speed = std::ranges::find(kPlaySpeeds, view.speed);
  speed_->setCurrent(speed == kPlaySpeeds.end() ? -1
                                                : static_cast<int>(speed - kPlaySpeeds.begin()));
}

/// The menu names what plays, so it moves only once the choice has begun to.
void TransportBar::choose(int index) {
  const QString name = menu_->itemData(index).toString();
  if (scenario_) menu_->setCurrentIndex(menu_->findData(qs(scenario_->name)));
  if (index == menu_->count() - 1) return Q_EMIT copyAsked();
  if (name.isEmpty()) return chooseFile();
  Q_EMIT openAsked(name);
}

void TransportBar::chooseFile() {
  askFileToOpen(this, "Open a scenario", kTomlFiles,
                [this](const QString& path) { Q_EMIT openAsked(path); });
}

void TransportBar::togglePlay() {
  if (paused_ && finished_) return Q_EMIT openAsked(qs(scenario_->name));
  feed_.send([pause = !paused_](sim::Player& player) { player.setPaused(pause); });
}

}  // namespace sluice::ui
