#include "ui/pages/tenants/usage_tab.hpp"

#include "telemetry/filter.hpp"
#include "ui/models/cells.hpp"
#include "ui/models/series.hpp"
#include "ui/pages/tenants/tenant_actions.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

enum class ConsumerColumn { Name, Requests, Refused, Tokens, Spend, Block };

std::vector<Column> consumerColumns(const QString& title) {
  return {{title, 130, 1},
          {"Requests", 84, 0, Qt::AlignRight},
          {"Refused", 84, 0, Qt::AlignRight},
          {"Tokens", 84, 0, Qt::AlignRight},
          {"Spend", 84, 0, Qt::AlignRight, 1},
          {"", 80, 0, Qt::AlignRight}};
}

Cell consumerCell(const telemetry::Consumer& consumer, ConsumerColumn column) {
  switch (column) {
    case ConsumerColumn::Name:
      return {.text = consumer.name.empty() ? muted("None given") : Text(qs(consumer.name)),
              .isLink = true};
    case ConsumerColumn::Requests: return {countText(consumer.requests)};
    case ConsumerColumn::Refused:
      return {toned(consumer.refused > 0 ? Tone::No : Tone::Muted, countText(consumer.refused))};
    case ConsumerColumn::Tokens: return {compactText(static_cast<double>(consumer.tokens))};
    case ConsumerColumn::Spend: return {spendOrDash(consumer.nanoUsd)};
    case ConsumerColumn::Block: break;
  }
  return {};
}

bool isBlocked(const Policy& policy, const std::string& tenant, const std::string& user) {
  const Tenant* owner = policy.tenant(tenant);
  const User* found = owner ? owner->user(user) : nullptr;
  return found && found->blocked;
}

}  // namespace

UsageTab::UsageTab(Console& console)
    : console_(console),
      users_((new Table("Heaviest users", consumerColumns("Heaviest users"), 31))->fitted()),
      models_((new Table("Heaviest models", consumerColumns("Models"), 31))->fitted()),
      reserved_(new Chart("Tokens/s", console.axis())),
      requests_(new Chart("Requests/s", console.axis())) {
  auto* charts = boxed(
      row({{new Card(column({reserved_})), 1}, {new Card(column({requests_})), 1}}, kCardGap));
  charts->setFixedHeight(scaled(170));
  setLayout(column({charts, tableCard(users_), tableCard(models_), kStretch}, kCardGap));
  users_->setEmptyText("No requests in the last five minutes.");
  models_->setEmptyText("No requests in the last five minutes.");
  requests_->setLeastTop(2);
  reserved_->setLeastTop(10);

  const auto showSeries = [this](const telemetry::Series& series) {
    using telemetry::Point;
    reserved_->setLines({lineOf(series, &Point::tokens, "used", Tone::Ok),
                         lineOf(series, &Point::reservedTokens, "reserved", Tone::Muted)});
    requests_->setLines({lineOf(series, &Point::admitted, "admitted", Tone::Ok),
                         lineOf(series, &Point::refused, "refused", Tone::No)});
  };
  Feed* feed = console.followSeries(this, showSeries, [this] { return console_.tenant(); });
  connect(&console, &Console::tenantChanged, this, [feed, showSeries] {
    showSeries({});
    feed->refresh();
  });

  const auto showRequests = [this](const char* field, const QString& name) {
    console_.showRequests(console_.tenant(),
                          qs(telemetry::DecisionFilter::term(field, name.toStdString())));
  };
  connect(models_, &Table::linkClicked, this,
          [showRequests](const QString& model) { showRequests("model", model); });
  connect(users_, &Table::linkClicked, this, [this, showRequests](const QString& id, int column) {
    if (static_cast<ConsumerColumn>(column) != ConsumerColumn::Block) {
      return showRequests("user", id);
    }
    const std::string tenant = console_.tenant().toStdString();
    const std::string user = id.toStdString();
    setBlocked(console_, tenant, user, !isBlocked(*console_.session().policy(), tenant, user));
  });
}

void UsageTab::refresh(const telemetry::DetailPtr& detail) {
  const Session& session = console_.session();
  users_->setRows<ConsumerColumn>(
      detail->users, &telemetry::Consumer::name,
      [tenant = detail->row.name, policy = session.policy(), readOnly = session.readOnlyReason()](
          const telemetry::Consumer& user, ConsumerColumn column) {
        if (column != ConsumerColumn::Block) return consumerCell(user, column);
        return actionCell(isBlocked(*policy, tenant, user.name) ? "Unblock" : "Block", readOnly);
      });
  models_->setRows<ConsumerColumn>(detail->models, &telemetry::Consumer::name, consumerCell);
}

}  // namespace sluice::ui
