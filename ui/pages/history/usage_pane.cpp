#include "ui/pages/history/usage_pane.hpp"

#include "ui/models/cells.hpp"
#include "ui/pages/history/usage_sums.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/facts.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

Cell modelUsageCell(const telemetry::UsageRow& model, int column) {
  if (column == 1) return {compactText(measureOf(model, Measure::Tokens))};
  if (column == 2) return {spendOrDash(model.nanoUsd)};
  return {.text = model.model.empty() ? muted("None given") : Text(qs(model.model)),
          .detail = countText(model.requests, "request")};
}

}  // namespace

UsagePane::UsagePane(Session& session)
    : title_(heading("Usage")),
      stretch_(new Label("A tenant's models appear here.", Type::Small, Tone::Muted)),
      totals_(new Facts),
      models_((new Table("Usage by model",
                         {{"Model", 110, 1},
                          {"Tokens", 66, 0, Qt::AlignRight},
                          {"Spend", 84, 0, Qt::AlignRight}},
                         46))
                  ->fitted()) {
  models_->setEmptyText("Nothing on record.");
  auto* body = column({column({title_, stretch_}, 2), totals_,
                       new Card(column({models_}), Card::Kind::Inset, 0), kStretch},
                      16);
  setLayout(column({scrolling(padded(body, 16))}));

  const auto question = [this, &session] {
    const admin::UsageQuery query{.by = grain_,
                                  .from = recentPeriods(grain_, session.snapshot()->at).front(),
                                  .tenant = tenant_.toStdString(),
                                  .perModel = true};
    return tenant_.isEmpty() ? std::nullopt : std::optional(admin::calls::usage(query));
  };
  feed_ = new Feed(session, this, 5s, question,
                   [this](const std::vector<telemetry::UsageRow>& rows) { take(rows); });
}

void UsagePane::follow(const QString& tenant, admin::Grain grain) {
  if (tenant == tenant_ && grain == grain_) return;
  tenant_ = tenant;
  grain_ = grain;
  title_->setText(tenant.isEmpty() ? "Usage" : tenant);
  stretch_->setText("The last " + stretchText(grain));
  take({});
  feed_->refresh();
}

void UsagePane::take(const std::vector<telemetry::UsageRow>& rows) {
  auto models = totalsBy(&telemetry::UsageRow::model, rows, Measure::Tokens);
  telemetry::UsageRow sum;
  for (const telemetry::UsageRow& model : models) sum += model;
  const auto known = [&](std::int64_t count) { return rows.empty() ? kDash : countText(count); };
  totals_->set({{"Requests", known(sum.requests)},
                {"Refused", known(sum.refused)},
                {"Input tokens", known(sum.inputTokens)},
                {"Of them cached", known(sum.cachedTokens)},
                {"Output tokens", known(sum.outputTokens)},
                {"Spend", spendOrDash(sum.nanoUsd).plain()}});
  models_->setRows(std::move(models), &telemetry::UsageRow::model, modelUsageCell);
}

}  // namespace sluice::ui
