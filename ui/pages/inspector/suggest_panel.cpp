#include "ui/pages/inspector/suggest_panel.hpp"

#include "sim/what_if/suggest.hpp"
#include "ui/models/words.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/choice.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/scroll_into_view.hpp"

namespace sluice::ui {
namespace {

constexpr std::array kSuggestShares = {0.001, 0.01, 0.05};

}  // namespace

SuggestPanel::SuggestPanel(Console& console, LimitKey key)
    : console_(console),
      key_(std::move(key)),
      share_(new Choice("Share to refuse", {"0.1%", "1%", "5%"}, 1)),
      chart_(new Chart("Would be refused", axis_)),
      finding_(footnote()),
      use_(new Button("", Button::Kind::Primary)) {
  use_->setObjectName("use suggestion");
  chart_->setFixedHeight(scaled(140));
  chart_->setFormat([](double share) { return compactText(share * 100) + "%"; });
  chart_->setCursor(Qt::CrossCursor);
  setLayout(column(
      {row({new Label("Refuse under"), kStretch, share_}), chart_, finding_, row({use_, kStretch})},
      8));
  connect(share_, &Choice::chosen, this, &SuggestPanel::ask);
  connect(chart_, &Chart::picked, this, &SuggestPanel::pickNear);
  connect(use_, &Button::clicked, this, [this] { Q_EMIT picked(suggestion_.best->amount); });
}

// The chart refers to `axis_`.
SuggestPanel::~SuggestPanel() {
  delete chart_;
}

void SuggestPanel::ask() {
  const Limit* found = findLimit(*console_.draft().policy(), key_);
  if (!found) return;
  showSuggestion({.message = "Replaying recent traffic…"}, *found);
  ticket_ = std::make_unique<QObject>();
  const double share = kSuggestShares.at(static_cast<std::size_t>(share_->current()));
  console_.session().call(
      admin::calls::suggest({key_.tenant, key_.name, share}, console_.draft().patch()),
      ticket_.get(),
      [this, limit = *found](sim::Suggestion suggestion) {
        showSuggestion(std::move(suggestion), limit);
      },
      [this](const QString& cause) { finding_->setText("No suggestion: " + cause); });
}

void SuggestPanel::showSuggestion(sim::Suggestion suggestion, const Limit& limit) {
  suggestion_ = std::move(suggestion);
  const std::vector<sim::Candidate>& curve = suggestion_.curve;
  finding_->setText(qs(suggestion_.message) +
                    (curve.size() > 1 ? " Click the plot for another value." : ""));
  use_->setVisible(suggestion_.best.has_value());
  if (suggestion_.best)
    use_->setText("Use " + quotaText(limit.unit, suggestion_.best->amount, limit.quota.period));
  scrollIntoView(this);
  chart_->setVisible(curve.size() > 1);
  if (curve.size() <= 1) return;

  ChartLine line{.tone = Tone::No};
  for (const sim::Candidate& point : curve)
    line.points.emplace_back(static_cast<double>(point.amount), point.refusedShare);
  axis_.setRange(0, line.points.back().x());
  axis_.setFormat([unit = limit.unit](double amount) {
    return unit == Unit::Usd ? amountText(unit, std::llround(amount)) : compactText(amount);
  });
  std::vector<ChartMark> marks = {{static_cast<double>(limit.quota.amount), "now"}};
  if (suggestion_.best)
    marks.push_back({static_cast<double>(suggestion_.best->amount), "suggested"});
  std::ranges::sort(marks, {}, &ChartMark::at);
  axis_.setMarkers(std::move(marks));
  chart_->setLines({std::move(line)});
}

void SuggestPanel::pickNear(double amount) {
  const auto distance = [&](const sim::Candidate& point) {
    return std::abs(static_cast<double>(point.amount) - amount);
  };
  Q_EMIT picked(std::ranges::min(suggestion_.curve, {}, distance).amount);
}

}  // namespace sluice::ui
