#include "ui/pages/tenants/tenants_page.hpp"

#include <QStackedLayout>

#include "ui/models/cells.hpp"
#include "ui/models/tenant_table.hpp"
#include "ui/models/words.hpp"
#include "ui/pages/errands.hpp"
#include "ui/pages/tenants/tenant_actions.hpp"
#include "ui/pages/tenants/tenant_view.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/empty_state.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

Cell tenantListCell(const telemetry::TenantRow& tenant, int column) {
  if (column == 1) return stateCell(tenant.state);
  const bool isQuiet = tenant.activity.lastMinute.offered == 0;
  return {.text = strong(qs(tenant.name)),
          .detail = isQuiet ? "No traffic" : compactText(tenant.activity.offeredRate) + "/s"};
}

}  // namespace

TenantsPage::TenantsPage(Console& console)
    : console_(console),
      filter_(new SearchField("Filter tenants")),
      list_(new Table("Tenant list", {{"Tenant", 90, 1}, {"State", 104, 0, Qt::AlignRight}}, 48)),
      states_(new QStackedLayout),
      nobody_(new EmptyState(Icon::Tenants, {})),
      view_(new TenantView(console)) {
  auto* add = new Button(Icon::Plus, "Add a tenant", Button::Kind::Normal);
  enableWhileEditable(console.session(), add);
  auto* side =
      boxed(column({row({{filter_->onWindow(), 1}, add}), {tableCard(list_), 1}}, kCardGap));
  side->setFixedWidth(scaled(228));
  states_->addWidget(nobody_);
  states_->addWidget(view_);
  setLayout(row({side, {states_, 1}}, kPageMargin));

  connect(add, &Button::clicked, this, [this] { askToAddTenant(console_, this); });
  connect(filter_, &QLineEdit::textChanged, this, [this] {
    list_->release();
    showList(console_.session().snapshot());
  });
  connect(list_, &Table::selected, &console, &Console::selectTenant);
  connect(&console, &Console::tenantChanged, this, [this] {
    if (isVisible()) showChosen();
  });
}

void TenantsPage::refresh(const telemetry::SnapshotPtr& snapshot) {
  showList(snapshot);
  if (list_->rows().rowCount() > 0 && std::exchange(opensOnFirst_, false) &&
      console_.tenant().isEmpty()) {
    console_.selectTenant(list_->rows().idAt(0));
  }
  showChosen();
}

void TenantsPage::hideEvent(QHideEvent*) {
  opensOnFirst_ = true;
}

void TenantsPage::showList(const telemetry::SnapshotPtr& snapshot) {
  std::vector<const telemetry::TenantRow*> shown = tenantsMatching(*snapshot, filter_->text());
  // Milder states come and go by the second, and a list to choose from has to keep still.
  std::ranges::sort(shown, {}, [](const telemetry::TenantRow* tenant) {
    return std::pair(tenant->state != telemetry::TenantState::Throttled,
                     std::string_view(tenant->name));
  });
  list_->setEmptyText(snapshot->tenants.empty() ? "No tenants" : "No match");
  list_->setRows(std::move(shown), &telemetry::TenantRow::name,
                 [snapshot](const telemetry::TenantRow* row, int column) {
                   return tenantListCell(*row, column);
                 });
}

void TenantsPage::showChosen() {
  list_->select(console_.tenant());
  if (console_.tenantInForce()) {
    states_->setCurrentWidget(view_);
    return view_->refresh();
  }
  states_->setCurrentWidget(nobody_);
  if (console_.session().policy()->tenants.empty()) {
    nobody_->set("No tenants yet",
                 "A tenant is a team or an application with keys and limits of "
                 "its own. Add one with the + button.");
  } else {
    nobody_->set("Choose a tenant", "Its limits, heaviest users and keys appear here.");
  }
}

}  // namespace sluice::ui
