#include "ui/pages/scenarios/variant_card.hpp"

#include <QBoxLayout>
#include <set>

#include "ui/models/words.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

Tone toneOfLine(const sim::LabelledFigure& line) {
  using enum sim::Measure;
  switch (line.figure.measure) {
    case Offered:
    case OfferedRate: return Tone::Muted;
    case Refused:
    case RefusedBy:
    case RefusedRate:
    case RefusedShare:
    case Unanswered: return Tone::No;
    case Queued:
    case WaitP95:
    case FirstTokenP95:
    case AnswerP95: return Tone::Wait;
    default: return Tone::Ok;
  }
}

/// Lines have the colour of what they measure, unless that would not tell them apart.
std::vector<ChartLine> emptyLines(const sim::Chart& chart) {
  std::vector<ChartLine> lines;
  std::set<Tone> tones;
  for (const sim::LabelledFigure& line : chart.lines) {
    lines.push_back({qs(line.label), toneOfLine(line)});
    tones.insert(lines.back().tone);
  }
  for (std::size_t i = 0; tones.size() < lines.size() && i < lines.size(); ++i)
    lines[i].category = i;
  return lines;
}

}  // namespace

VariantCard::VariantCard(const QString& name, const sim::Scenario& scenario, std::size_t variant,
                         ChartAxis& axis)
    : Card(column({}, kCardGap)), variant_(new ComboBox(name)) {
  for (const sim::Setup& setup : scenario.variants) variant_->addItem(oneLine(qs(setup.label)));
  variant_->setCurrentIndex(static_cast<int>(variant));
  variant_->setFocusPolicy(Qt::TabFocus);
  followTheme(this, [this] { variant_->setFont(typeface(Type::Body, true)); });
  connect(variant_, &QComboBox::currentIndexChanged, this, [this] { plottedTo_.reset(); });

  QHBoxLayout* scorecard = row({});
  for (const sim::LabelledFigure& entry : scenario.scorecard) {
    auto* title = new Label(qs(entry.label), Type::Small, Tone::Muted);
    Label* score = scores_.emplace_back(new Label(kDash, Type::Big));
    score->setAccessibleDescription(title->text());
    // Columns keep their width as the numbers change.
    for (Label* label : {title, score})
      label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    scorecard->addLayout(column({title, score}, 0), 1);
  }
  auto* content = static_cast<QBoxLayout*>(layout());
  content->addLayout(row({variant_, kStretch}));
  content->addLayout(scorecard);
  for (const sim::Chart& spec : scenario.charts) {
    Chart* chart = charts_.emplace_back(new Chart(qs(spec.title), axis));
    if (const sim::Scale scale = spec.scale();
        scale != sim::Scale::Count && scale != sim::Scale::PerSecond) {
      chart->setFormat([scale](double value) { return qs(sim::formatFigure(scale, value)); });
    }
    content->addWidget(chart, 1);
  }
}

void VariantCard::refresh(const sim::PlayerView& view, Duration maxWait) {
  const sim::Scenario& scenario = *view.scenario;
  const auto variant = static_cast<std::size_t>(variant_->currentIndex());
  const sim::SideView& side = view.sides.at(variant);
  for (std::size_t i = 0; i < charts_.size(); ++i) {
    const sim::Measure measure = scenario.charts[i].lines.front().figure.measure;
    if (measure != sim::Measure::WaitP95 && measure != sim::Measure::FirstTokenP95) continue;
    charts_[i]->setTarget(ChartMark{toSeconds(maxWait), "target " + durationText(maxWait)});
  }
  if (side.samples.empty() || plottedTo_ == side.samples.back().at) return;
  plottedTo_ = side.samples.back().at;
  for (std::size_t i = 0; i < scores_.size(); ++i) {
    const sim::Scale scale = sim::scaleOf(scenario.scorecard[i].figure.measure);
    scores_[i]->setText(qs(sim::formatFigure(scale, side.scorecard[i])));
    scores_[i]->setTone(variant == 0 ? Tone::Ok : Tone::No);
  }
  plot(scenario, side.samples);
}

void VariantCard::plot(const sim::Scenario& scenario, const std::vector<sim::Sample>& samples) {
  std::size_t value = 0;
  for (std::size_t i = 0; i < charts_.size(); ++i) {
    std::vector<ChartLine> lines = emptyLines(scenario.charts[i]);
    for (ChartLine& line : lines) {
      line.points.reserve(samples.size());
      for (const sim::Sample& sample : samples) {
        line.points.emplace_back(toSeconds(sample.at), sample.values[value]);
      }
      ++value;
    }
    charts_[i]->setLines(std::move(lines));
  }
}

}  // namespace sluice::ui
