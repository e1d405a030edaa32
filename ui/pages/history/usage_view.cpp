#include "ui/pages/history/usage_view.hpp"

#include "ui/models/cells.hpp"
#include "ui/models/series.hpp"
#include "ui/pages/errands.hpp"
#include "ui/pages/files.hpp"
#include "ui/pages/history/usage_pane.hpp"
#include "ui/pages/history/usage_sums.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/choice.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

/// A period's last figures reach the gateway's store a little after its end.
constexpr Duration kUsageLag = 2min;

enum class UsageColumn { Tenant, Share, Requests, Refused, Input, Output, Spend };

std::vector<Column> usageColumns() {
  return {{"Tenant", 120, 2},
          {"Share", 130, 3},
          {"Requests", 92, 1, Qt::AlignRight},
          {"Refused", 88, 1, Qt::AlignRight},
          {"Input tokens", 100, 1, Qt::AlignRight},
          {"Output tokens", 108, 1, Qt::AlignRight},
          {"Spend", 92, 1, Qt::AlignRight}};
}

Cell usageCell(const telemetry::UsageRow& total, double share, UsageColumn column) {
  const auto figure = [](const Text& text, std::int64_t count) {
    return Cell{.text = text, .number = -static_cast<double>(count)};
  };
  const auto tokens = [&](std::int64_t count) {
    Cell cell = figure(compactText(static_cast<double>(count)), count);
    cell.tip = countText(count);
    return cell;
  };
  switch (column) {
    case UsageColumn::Tenant: return {strong(qs(total.tenant))};
    case UsageColumn::Share:
      return {.text = percentText(share),
              .picture = Level{.available = share, .tone = Tone::Ok},
              .number = -share};
    case UsageColumn::Requests: return figure(countText(total.requests), total.requests);
    case UsageColumn::Refused:
      return figure(toned(total.refused > 0 ? Tone::Text : Tone::Muted, countText(total.refused)),
                    total.refused);
    case UsageColumn::Input: return tokens(total.inputTokens);
    case UsageColumn::Output: return tokens(total.outputTokens);
    case UsageColumn::Spend: break;
  }
  return figure(spendOrDash(total.nanoUsd), total.nanoUsd);
}

}  // namespace

UsageView::UsageView(Console& console, UsagePane& pane)
    : console_(console),
      pane_(pane),
      grain_(new Choice("Period", {"Hours", "Days", "Months"})),
      measure_(new Choice("Measure", {"Tokens", "Spend", "Requests"})),
      chart_(new BarChart),
      tenants_((new Table("Usage by tenant", usageColumns(), 36))->sortable()),
      feed_(new Feed(
          console.session(), this, 5s, [this] { return question(); },
          [this](std::vector<telemetry::UsageRow> rows) { take(std::move(rows)); })) {
  auto* save = new Button("Export CSV");
  controls_ = boxed(row({measure_, grain_, save}));
  setLayout(column({{new Card(column({chart_})), 2}, {tableCard(tenants_), 3}}, kCardGap));

  connect(grain_, &Choice::chosen, this, &UsageView::startOver);
  connect(measure_, &Choice::chosen, this, &UsageView::showUsage);
  connect(&console.session(), &Session::restarted, this, &UsageView::startOver);
  explainMissingRows(console.session(), feed_, tenants_);
  connect(tenants_, &Table::selected, this,
          [this](const QString& id) { pane_.follow(id, grain()); });
  connect(save, &Button::clicked, this, [this] {
    const Time from = recentPeriods(grain(), console_.session().snapshot()->at).front();
    exportCsv(console_, this, "usage.csv",
              admin::calls::usage({.by = grain(), .from = from, .perModel = true}).request);
  });
}

admin::Grain UsageView::grain() const {
  return static_cast<admin::Grain>(grain_->current());
}

admin::Call<std::vector<telemetry::UsageRow>> UsageView::question() {
  askedAt_ = console_.session().snapshot()->at;
  periods_ = recentPeriods(grain(), askedAt_);
  return admin::calls::usage({.by = grain(), .from = std::max(settledBefore_, periods_.front())});
}

void UsageView::take(std::vector<telemetry::UsageRow> rows) {
  std::erase_if(rows_, [this](const telemetry::UsageRow& old) {
    return old.start >= settledBefore_ || old.start < periods_.front();
  });
  std::ranges::move(rows, std::back_inserter(rows_));
  settledBefore_ = recentPeriods(grain(), askedAt_ - kUsageLag).back();
  tenants_->setEmptyText("Nothing was used in the last " + stretchText(grain()) + ".");
  showUsage();
}

void UsageView::startOver() {
  rows_.clear();
  periods_.clear();
  settledBefore_ = {};
  if (console_.session().isConnected()) tenants_->setEmptyText({});
  showUsage();
  feed_->refresh();
}

void UsageView::showUsage() {
  const auto measure = static_cast<Measure>(measure_->current());
  auto totals = totalsBy(&telemetry::UsageRow::tenant, rows_, measure);

  QStringList labels;
  for (const Time start : periods_) labels << periodText(grain(), start);
  constexpr std::array names = {"Tokens", "Spend", "Requests"};
  chart_->set(
      QString("%1 by %2, UTC").arg(names[static_cast<std::size_t>(measure)], qs(nameOf(grain()))),
      std::move(labels), usageLayers(rows_, totals, periods_, measure),
      amountFormat(measure == Measure::Spend ? Unit::Usd : Unit::Tokens));

  double all = 0;
  for (const telemetry::UsageRow& total : totals) all += measureOf(total, measure);
  tenants_->setRows<UsageColumn>(
      std::move(totals), &telemetry::UsageRow::tenant,
      [all, measure](const telemetry::UsageRow& total, UsageColumn column) {
        return usageCell(total, all > 0 ? measureOf(total, measure) / all : 0, column);
      });
  if (const TableModel& rows = tenants_->rows(); tenants_->selectedId().isEmpty()) {
    tenants_->select(rows.idAt(std::max(rows.rowOf(console_.tenant()), 0)));
  }
  pane_.follow(tenants_->selectedId(), grain());
}

}  // namespace sluice::ui
