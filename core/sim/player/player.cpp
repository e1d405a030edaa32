#include "sim/player/player.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "policy/changes.hpp"
#include "sim/player/client_pane.hpp"
#include "sim/player/stage.hpp"

namespace sluice::sim {
namespace {

/// The variants skip the rest of a long warm-up, which is there to fill the console's charts.
constexpr Duration kVariantWarmUp = 30s;
constexpr Duration kSpikeLength = 10s;
constexpr int kSlowdown = 3;
constexpr std::size_t kMostScrapers = 3;

/// The round number at or above `value`: 1, 2 or 5 times a power of ten.
double roundedUp(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double step : {1, 2, 5}) {
    if (step * power >= value) return step * power;
  }
  return 10 * power;
}

/// Stops the clock for a moment, so that what starts in every variant starts at the same instant.
class HeldClock {
public:
  explicit HeldClock(PlayClock& clock) : clock_(clock), wasPaused_(clock.paused()) {
    clock_.setPaused(true);
  }
  ~HeldClock() { clock_.setPaused(wasPaused_); }
  HeldClock(const HeldClock&) = delete;
  HeldClock& operator=(const HeldClock&) = delete;

private:
  PlayClock& clock_;
  bool wasPaused_;
};

}  // namespace

class Player::Show {
public:
  Show(ScenarioPtr played, PlayClock& playClock, Engine& engine, std::uint64_t seed)
      : scenario(std::move(played)), clock(playClock), alarm_(clock, [this] { step(); }) {
    if (scenario->own().sources.empty()) {
      throw Error(scenario->name + " has no [traffic.NAME] table, so there is nothing to play");
    }
    const HeldClock held(clock);
    origin = clock.now() + scenario->warmUp;
    if (scenario->duration) {
      // A lesson starts on the minute, as in the simulator, so that windows fall where they should.
      origin = std::chrono::ceil<std::chrono::minutes>(origin);
      clock.skip(origin - scenario->warmUp - clock.now());
    }
    for (const Setup& setup : scenario->variants) {
      const bool own = stages.empty();
      stages.emplace_back(*scenario, setup, clock, own ? &engine : nullptr,
                          RunOptions{seed, origin, own ? Time() : origin - kVariantWarmUp, true});
    }
    pane.emplace(scenario->client, focus().source(), clock, world().clients(), origin);
    // The first sample holds all of the warm-up before it, and has left the window by the start.
    const Duration lead = std::min(scenario->warmUp, scenario->window);
    position_ = -(lead / Stage::kSampleStep) * Stage::kSampleStep;
    alarm_.ringBy(origin + position_);
  }

  World& world() { return stages.front().world(); }
  Traffic& focus() { return world().traffic()[scenario->client.source]; }

  template <class Change>
  void inEveryVariant(std::size_t source, const Change& change) {
    for (Stage& stage : stages) change(stage.world().traffic()[source]);
  }

  std::vector<Span> caption() {
    const auto& captions = scenario->captions;
    const auto shown = std::find_if(captions.rbegin(), captions.rend(), [this](const auto& each) {
      return origin + each.at <= clock.now() &&
             std::ranges::all_of(each.when, [this](const auto& when) { return holds(when); });
    });
    if (shown == captions.rend()) return {{scenario->lesson}};
    std::vector<Span> spans;
    for (const auto& [words, figure] : shown->text) {
      spans.push_back({words});
      if (!figure) continue;
      Stage& stage = stageOf(*figure);
      spans.push_back(
          {formatFigure(scaleOf(figure->measure), stage.read(*figure)),
           &stage == &stages.front() ? Span::Kind::OwnFigure : Span::Kind::ComparedFigure});
    }
    return spans;
  }

  ScenarioPtr scenario;
  PlayClock& clock;
  Time origin;
  std::deque<Source> scrapers;
  std::deque<Stage> stages;
  std::optional<ClientPane> pane;
  bool slowBackend = false;

private:
  Stage& stageOf(const Figure& figure) {
    if (figure.variant.empty()) return stages.front();
    return stages[static_cast<std::size_t>(&scenario->variant(figure.variant) - &scenario->own())];
  }

  bool holds(const Condition& condition) {
    const auto value = stageOf(condition.figure).read(condition.figure);
    return value && (condition.above ? *value > condition.bound : *value < condition.bound);
  }

  void step() {
    for (Stage& stage : stages) stage.sample(position_);
    // A real client's reply comes on this clock too, so the end waits for it.
    const bool onlySimulated = world().engine().openRequests() <= world().clients().inEngine();
    if (!ended_ && scenario->duration && position_ >= *scenario->duration && onlySimulated) {
      ended_ = true;
      clock.setPaused(true);
    }
    position_ += Stage::kSampleStep;
    alarm_.ringBy(origin + position_);
  }

  Alarm alarm_;
  Duration position_{};  ///< of the next sample
  bool ended_ = false;
};

Player::Player(ScenarioPtr scenario, PlayClock& clock, Engine& engine, std::uint64_t seed)
    : show_(std::make_unique<Show>(std::move(scenario), clock, engine, seed)) {}

Player::~Player() = default;

void Player::warmUp() {
  show_->clock.skip(std::max(show_->origin - show_->clock.now(), Duration::zero()));
}

MockModel& Player::mock() {
  return show_->world().mock();
}

void Player::onRealRequest() {
  if (show_->clock.speed() != 1) setSpeed(1);
  if (show_->clock.paused()) setPaused(false);
}

void Player::setPaused(bool paused) {
  show_->clock.setPaused(paused);
}

void Player::setSpeed(double speed) {
  show_->clock.setSpeed(speed);
}

void Player::setSlider(std::size_t index, double value) {
  if (index >= show_->world().traffic().size()) return;
  show_->inEveryVariant(index, [value](Traffic& traffic) {
    if (traffic.source().workers > 0) return traffic.holdWorkers(std::llround(value));
    traffic.holdRate(value);
  });
}

void Player::addSpike() {
  const Time until = show_->clock.now() + kSpikeLength;
  const double extra = std::max(2 * show_->focus().source().peakRate(), 3.0);
  show_->inEveryVariant(show_->scenario->client.source,
                        [&](Traffic& traffic) { traffic.surge(extra, until); });
}

void Player::addScraper() {
  if (show_->scrapers.size() == kMostScrapers) return;
  const Source& victim = show_->focus().source();
  const std::size_t number = show_->scrapers.size() + 1;
  Source& scraper = show_->scrapers.emplace_back(
      Source{.name = fmt::format("added scraper {}", number),
             .label = fmt::format("Added scraper {}", number),
             .request = victim.request,
             .input = victim.input,
             .output = victim.output,
             .habits = {.patience = 30s},
             .rate = std::clamp(std::round(victim.peakRate() / 2), 2.0, 100.0)});
  scraper.request.user = fmt::format("added-scraper-{}", number);
  const HeldClock held(show_->clock);
  for (Stage& stage : show_->stages) stage.world().add(scraper);
}

void Player::setSlowBackend(bool slow) {
  show_->slowBackend = slow;
  for (std::size_t i = 0; i < show_->stages.size(); ++i) {
    MockSettings settings = show_->scenario->variants[i].mock;
    if (slow) settings.tokenTime *= kSlowdown;
    show_->stages[i].world().mock().configure(settings);
  }
}

void Player::ask(std::string question) {
  show_->pane->ask(std::move(question));
}

PlayerView Player::view() const {
  PlayerView view{.scenario = show_->scenario,
                  .position = show_->clock.now() - show_->origin,
                  .speed = show_->clock.speed(),
                  .paused = show_->clock.paused(),
                  .slowBackend = show_->slowBackend,
                  .mayAddScraper = show_->scrapers.size() < kMostScrapers,
                  .caption = show_->caption(),
                  .client = show_->pane->view()};
  for (Stage& stage : show_->stages) view.sides.push_back(stage.view());
  for (const Traffic& traffic : show_->world().traffic()) {
    const Source& source = traffic.source();
    const bool isWorkers = source.workers > 0;
    const double peak = isWorkers ? static_cast<double>(source.workers) : source.peakRate();
    view.sliders.push_back({source.label, isWorkers,
                            isWorkers ? static_cast<double>(traffic.workers()) : traffic.rate(),
                            roundedUp(std::max(2 * peak, 5.0))});
  }
  return view;
}

}  // namespace sluice::sim
