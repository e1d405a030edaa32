#include "ui/pages/tenants/limits_tab.hpp"

#include "ui/models/cells.hpp"
#include "ui/models/series.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

using telemetry::LimitView;

enum class LimitStateColumn { Name, Value, Left, EmptyIn, Refused };

std::vector<Column> limitStateColumns() {
  return {{"Limit", 124, 2},
          {"Value", 150, 2},
          {"Left", 130, 3},
          {"Empty in", 84, 0, Qt::AlignRight},
          {"Refused, 1 min", 108, 0, Qt::AlignRight}};
}

/// A tenant's own limit may have the name of a global one.
QString limitRowId(const LimitView& limit) {
  return (limit.level.per == Per::Global ? "global/" : "") + qs(limit.level.limit);
}

Cell emptyInCell(const LimitView& limit) {
  const telemetry::Level& level = limit.level;
  if (level.mode == Mode::Off) return {muted(kDash)};
  if (level.subjectsOut > 0 && hasManySubjects(level.per)) {
    return {toned(Tone::No, countText(level.subjectsOut) + " out")};
  }
  if (level.available <= 0) return {toned(Tone::No, "now")};
  return {limit.timeToEmpty ? Text(durationText(limit.timeToEmpty)) : muted(kDash)};
}

Cell refusalsCausedCell(const LimitView& limit) {
  if (limit.level.mode == Mode::Shadow) {
    return {.text = muted(countText(limit.shadowRefused)), .detail = "in shadow", .isLink = true};
  }
  return {.text = limit.refused > 0 ? strong(countText(limit.refused), Tone::No) : muted("0"),
          .detail = limit.holdsUpRequests() ? countText(limit.waiting) + " waiting" : "",
          .isLink = true};
}

Cell limitStateCell(const LimitView& limit, LimitStateColumn column) {
  const telemetry::Level& level = limit.level;
  switch (column) {
    case LimitStateColumn::Name:
      return {.text = strong(qs(level.limit)),
              .detail = originText(limit.origin, limit.originName)};
    case LimitStateColumn::Value:
      return {.text = quotaText(level.unit, limit.amount, limit.period),
              .detail = scopeText(level.unit, level.per),
              .tip = "Change it",
              .isLink = true};
    case LimitStateColumn::Left:
      return level.mode == Mode::Off ? Cell{muted("Off")} : levelCell(level);
    case LimitStateColumn::EmptyIn: return emptyInCell(limit);
    case LimitStateColumn::Refused: break;
  }
  return refusalsCausedCell(limit);
}

/// The one that has refused most, else that most are waiting for, else the emptiest.
const LimitView& mostPressing(const std::vector<LimitView>& limits) {
  return *std::ranges::max_element(limits, {}, [](const LimitView& limit) {
    return std::tuple(limit.refused, limit.shadowRefused, limit.waiting, -limit.level.shareLeft());
  });
}

}  // namespace

LimitsTab::LimitsTab(Console& console)
    : console_(console),
      limits_((new Table("Tenant's limits", limitStateColumns(), 44))->fitted()),
      level_(new Chart("Level", console.axis())),
      demand_(new Chart("Demand", console.axis())),
      charts_(boxed(
          row({{new Card(column({level_})), 1}, {new Card(column({demand_})), 1}}, kCardGap))),
      feed_(console.followSeries(
          this,
          [this](const telemetry::Series& series) {
            series_ = series;
            showCharts();
          },
          [this] { return seriesOf_; })) {
  charts_->setMaximumHeight(scaled(340));
  setLayout(column({tableCard(limits_), {charts_, 1000}, kStretch}, kCardGap));

  connect(limits_, &Table::selected, this, &LimitsTab::showCharts);
  connect(limits_, &Table::linkClicked, this, [this](const QString& id, int column) {
    const QString limit = id.section('/', -1);
    if (static_cast<LimitStateColumn>(column) == LimitStateColumn::Value) {
      return console_.tune(console_.tenant(), limit);
    }
    const bool inShadow = chosen() && chosen()->level.mode == Mode::Shadow;
    console_.showRequests(console_.tenant(),
                          "limit:" + limit + (inShadow ? " outcome:shadow" : " outcome:refused"),
                          true);
  });
  connect(&console, &Console::tenantChanged, this, [this] { limits_->select({}); });
}

void LimitsTab::refresh(const telemetry::DetailPtr& detail) {
  detail_ = detail;
  const bool hasArrived = !detail->row.name.empty();
  limits_->setEmptyText(hasArrived ? "No limit applies to this tenant." : "");
  limits_->setRows<LimitStateColumn>(detail->limits, limitRowId, limitStateCell);
  if (!detail->limits.empty() && !chosen())
    limits_->select(limitRowId(mostPressing(detail->limits)));
  showCharts();
}

const LimitView* LimitsTab::chosen() const {
  if (!detail_) return nullptr;
  const auto found = std::ranges::find(detail_->limits, limits_->selectedId(), limitRowId);
  return found == detail_->limits.end() ? nullptr : &*found;
}

void LimitsTab::showCharts() {
  const LimitView* limit = chosen();
  charts_->setVisible(limit != nullptr);
  if (!limit) return;
  const telemetry::Level& level = limit->level;
  const QString whose = level.per == Per::Global ? "" : console_.tenant();
  if (std::exchange(seriesOf_, whose) != whose) {
    series_ = {};
    feed_->refresh();
  }
  const auto found = std::ranges::find(series_.limits, level.limit, &telemetry::LimitSeries::limit);
  const telemetry::LimitSeries none;
  const telemetry::LimitSeries& history = found == series_.limits.end() ? none : *found;
  const bool isShared = !hasManySubjects(level.per);

  std::vector<QPointF> left = pointsOf(series_, history.available);
  for (QPointF& point : left) point.setY(point.y() < 0 ? 0 : point.y());
  level_->setTitle(qs(level.limit) + " left");
  level_->setFormat(amountFormat(level.unit));
  level_->setLeastTop(static_cast<double>(level.size));
  level_->setLines(
      {{isShared ? "level" : "emptiest " + subjectText(level.per), Tone::Ok, std::move(left)}});

  // Demand is put in the quota's own terms, unless the period is too long for a pace to mean much.
  const Duration per = isHeld(level.unit) ? Duration(1s) : std::min<Duration>(limit->period, 1min);
  std::vector<QPointF> asked =
      pointsOf(series_, movingAverage(history.demand, series_.step > 1s ? 1 : 5));
  for (QPointF& point : asked) point.ry() *= toSeconds(per);
  demand_->setTitle("Demand/" + quotaText(Unit::Tokens, 1, per).section('/', 1));
  demand_->setFormat(amountFormat(level.unit));
  std::vector<ChartLine> lines = {{isShared ? "asked" : "all together", Tone::Wait, asked}};
  // One subject's quota says nothing beside the demand of thousands.
  if (!isHeld(level.unit) && (isShared || limit->subjects <= 1)) {
    const double pace =
        static_cast<double>(limit->amount) * toSeconds(per) / toSeconds(limit->period);
    for (QPointF& point : asked) point.setY(pace);
    const QString name = "quota " + quotaText(level.unit, limit->amount, limit->period);
    lines.insert(lines.begin(), {name, Tone::Text, std::move(asked)});
  }
  demand_->setLines(std::move(lines));
}

}  // namespace sluice::ui
