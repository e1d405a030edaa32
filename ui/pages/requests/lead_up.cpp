#include "ui/pages/requests/lead_up.hpp"

#include "telemetry/filter.hpp"
#include "ui/models/series.hpp"
#include "ui/models/words.hpp"
#include "ui/pages/requests/record_words.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

constexpr double kLeadUpSeconds = 60;
constexpr std::size_t kLeadUpRecords = 300;

/// Picks the requests that draw on the same balance as this one.
std::string sameSubjectFilter(const telemetry::DecisionRecord& record, Per per) {
  using telemetry::DecisionFilter;
  const std::string subject = per == Per::Key    ? DecisionFilter::term("key", record.key)
                              : per == Per::User ? DecisionFilter::term("user", record.user)
                                                 : DecisionFilter::term("ip", record.address);
  return DecisionFilter::term("tenant", record.tenant) + " " + subject;
}

std::vector<QPointF> levelsFound(const std::vector<telemetry::DecisionRecord>& records,
                                 const std::string& limit, Time arrival) {
  std::vector<QPointF> points;
  for (const telemetry::DecisionRecord& other : records) {
    const auto check = std::ranges::find(other.checks, limit, &telemetry::CheckRecord::limit);
    if (check == other.checks.end()) continue;
    points.emplace_back(toSeconds(other.at - arrival), static_cast<double>(check->had));
  }
  return points;
}

std::vector<QPointF> levelsCharted(const telemetry::Series& series, const std::string& limit,
                                   Time arrival) {
  const auto found = std::ranges::find(series.limits, limit, &telemetry::LimitSeries::limit);
  if (found == series.limits.end()) return {};
  std::vector<QPointF> points = pointsOf(series, found->available);
  for (QPointF& point : points) point.rx() -= chartTime(arrival);
  return points;
}

}  // namespace

LeadUp::LeadUp(Session& session)
    : Card(column({}), Kind::Inset),
      session_(session),
      axis_(new ChartAxis(ChartAxis::Kind::Ago, this)),
      chart_(new Chart("Lately", *axis_)) {
  chart_->setFixedHeight(scaled(140));
  layout()->addWidget(chart_);
  hide();
}

void LeadUp::follow(const telemetry::DecisionRecord& record) {
  ticket_ = std::make_unique<QObject>();
  const telemetry::CheckRecord* telling = tellingCheck(record);
  if (!telling) return hide();
  const auto giveUp = [this](const QString&) { hide(); };

  // The gateway charts shared balances. A user's is read off what each of its requests found.
  if (hasManySubjects(telling->per)) {
    const auto take = [this, check = *telling, at = record.at](const auto& records) {
      draw(check, levelsFound(records, check.limit, at));
    };
    session_.call(admin::calls::decisions(sameSubjectFilter(record, telling->per), kLeadUpRecords),
                  ticket_.get(), take, giveUp);
  } else {
    const auto take = [this, check = *telling, at = record.at](const telemetry::Series& series) {
      draw(check, levelsCharted(series, check.limit, at));
    };
    const std::string whose = telling->per == Per::Global ? "" : record.tenant;
    session_.call(admin::calls::series(telemetry::Range::FiveMinutes, whose), ticket_.get(), take,
                  giveUp);
  }
}

void LeadUp::draw(const telemetry::CheckRecord& check, std::vector<QPointF> points) {
  std::erase_if(points, [](const QPointF& at) { return at.x() >= 0 || at.x() < -kLeadUpSeconds; });
  setVisible(!points.empty());
  if (points.empty()) return;
  points.emplace_back(0, static_cast<double>(check.had));
  for (QPointF& point : points) point.setY(std::max(point.y(), 0.0));
  std::ranges::sort(points, {}, &QPointF::x);

  constexpr std::array<const char*, kCountOf<Per>> holders = {
      "All traffic", "This tenant", "This key", "This user", "This address"};
  axis_->setRange(std::min(points.front().x(), -5.0), 0);
  chart_->setTitle(QString(holders[indexOf(check.per)]) + ", lately");
  chart_->setFormat(amountFormat(check.unit));
  chart_->setLeastTop(static_cast<double>(check.size));
  const QString what = isHeld(check.unit) ? "room" : unitText(check.unit);
  chart_->setLines({{what + " left", Tone::Ok, std::move(points)}});
}

}  // namespace sluice::ui
