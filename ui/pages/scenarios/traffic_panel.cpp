#include "ui/pages/scenarios/traffic_panel.hpp"

#include <QBoxLayout>
#include <QScrollArea>
#include <cmath>

#include "sim/player/player.hpp"
#include "ui/models/words.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

/// Nobody looks for a source further down, and each row slows the layout of all.
constexpr std::size_t kMostSliders = 40;

}  // namespace

TrafficPanel::TrafficPanel(PlayerFeed& feed)
    : feed_(feed),
      list_(column({}, 12)),
      scraper_(new Button("Add scraper")),
      slow_(new Button("Slow backend")) {
  auto* spike = new Button("Spike");
  spike->setToolTip(plainTip("A rush of ten seconds"));
  scraper_->setToolTip(plainTip("One user who sends as many requests as a crowd"));
  slow_->setToolTip(plainTip("Every token takes three times as long, until you put it right"));
  // Only the sliders scroll, so the buttons stay in reach however many sources there are.
  const QMargins sides(kPageMargin, 0, kPageMargin, 0);
  setLayout(column({padded(row({spike, scraper_, slow_, kStretch}), sides),
                    {scrolling(padded(column({list_, kStretch}), sides)), 1}},
                   16));

  connect(spike, &Button::clicked, this, [this] { feed_.send(&sim::Player::addSpike); });
  connect(scraper_, &Button::clicked, this, [this] { feed_.send(&sim::Player::addScraper); });
  connect(slow_, &Button::clicked, this, [this] {
    feed_.send([slow = !isSlow_](sim::Player& player) { player.setSlowBackend(slow); });
  });
}

void TrafficPanel::refresh(const sim::PlayerView& view) {
  if (std::exchange(scenario_, view.scenario) != view.scenario) {
    clearLayout(list_);
    rows_.clear();
  }
  for (std::size_t i = 0; i < std::min(view.sliders.size(), kMostSliders); ++i) {
    const sim::SliderView& source = view.sliders[i];
    if (i == rows_.size()) addRow(source);
    rows_[i].slider->setFraction(std::sqrt(std::min(source.value / source.max, 1.0)));
    rows_[i].value->setText(strong(source.isWorkers
                                       ? countText(std::llround(source.value), "worker")
                                       : qs(formatFigure(sim::Scale::PerSecond, source.value))));
  }
  scraper_->setEnabled(view.mayAddScraper);
  isSlow_ = view.slowBackend;
  slow_->setText(isSlow_ ? "Fix backend" : "Slow backend");
}

void TrafficPanel::addRow(const sim::SliderView& source) {
  const Row added{new Slider(qs(source.label)), (new Label)->aligned(Qt::AlignRight)};
  added.value->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  list_->addLayout(column({row({new Label(qs(source.label)), {added.value, 1}}), added.slider}, 4));
  // The track is a square root, which leaves room to set a low rate.
  connect(added.slider, &Slider::moved, this,
          [this, index = rows_.size(), max = source.max](double fraction) {
            const double value = max * fraction * fraction;
            feed_.send([=](sim::Player& player) { player.setSlider(index, value); });
          });
  rows_.push_back(added);
}

}  // namespace sluice::ui
