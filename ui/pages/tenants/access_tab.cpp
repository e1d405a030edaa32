#include "ui/pages/tenants/access_tab.hpp"

#include "ui/models/cells.hpp"
#include "ui/pages/errands.hpp"
#include "ui/pages/tenants/tenant_actions.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

enum class KeyColumn { Name, Priority, Hash, Revoke };

std::vector<Column> keyColumns() {
  return {{"Name", 120, 2}, {"Priority", 110, 1}, {"SHA-256", 150, 2}, {"", 80, 0, Qt::AlignRight}};
}

Cell keyCell(const QString& name, const Key& key, KeyColumn column, const QString& readOnly) {
  switch (column) {
    case KeyColumn::Name: return {strong(name)};
    case KeyColumn::Priority:
      return {key.priority ? Text(capitalised(nameOf(*key.priority))) : muted("The tenant's")};
    case KeyColumn::Hash: return {.text = hashText(key.sha256), .tip = qs(key.sha256)};
    case KeyColumn::Revoke: break;
  }
  return actionCell("Revoke", readOnly);
}

}  // namespace

AccessTab::AccessTab(Console& console)
    : console_(console),
      keys_((new Table("Keys", keyColumns()))->fitted()),
      blocked_(
          (new Table("Blocked users", {{"User", 120, 1}, {"", 80, 0, Qt::AlignRight}}))->fitted()) {
  auto* make = new Button("New key", Button::Kind::Normal, Icon::Key);
  auto* block = new Button("Block a user");
  enableWhileEditable(console.session(), make);
  enableWhileEditable(console.session(), block);
  blocked_->setEmptyText("Nobody is blocked.");
  setLayout(column(
      {tableCard(keys_, row({new Label(strong("Keys")), kStretch, make})),
       tableCard(blocked_, row({new Label(strong("Blocked users")), kStretch, block})), kStretch},
      kCardGap));

  const auto tenant = [this] { return console_.tenant().toStdString(); };
  const auto revoke = [this, tenant](const QString& key) {
    if (console_.session().canEdit()) askToRevokeKey(console_, this, tenant(), key.toStdString());
  };
  const auto unblock = [this, tenant](const QString& user) {
    if (console_.session().canEdit()) setBlocked(console_, tenant(), user.toStdString(), false);
  };
  connect(make, &Button::clicked, this, [this, tenant] { askToMakeKey(console_, this, tenant()); });
  connect(block, &Button::clicked, this,
          [this, tenant] { askToBlockUser(console_, this, tenant()); });
  connect(keys_, &Table::linkClicked, this, revoke);
  connect(keys_, &Table::opened, this, revoke);
  connect(blocked_, &Table::linkClicked, this, unblock);
  connect(blocked_, &Table::opened, this, unblock);
}

void AccessTab::refresh() {
  const Tenant* tenant = console_.tenantInForce();
  const QString readOnly = console_.session().readOnlyReason();
  if (!tenant) return;
  std::vector<std::string> users;
  for (const auto& [name, user] : tenant->users) {
    if (user.blocked) users.push_back(name);
  }
  keys_->setEmptyText(tenant->anonymous
                          ? "No keys. It takes the requests that come without one."
                          : "No keys yet. A client needs one to be served as this tenant.");
  // These rows change only with the policy, and one that has gone must not linger.
  keys_->release();
  blocked_->release();
  using NamedKey = std::pair<std::string, Key>;
  keys_->setRows<KeyColumn>(std::vector<NamedKey>(tenant->keys.begin(), tenant->keys.end()),
                            &NamedKey::first, [readOnly](const NamedKey& key, KeyColumn column) {
                              return keyCell(qs(key.first), key.second, column, readOnly);
                            });
  blocked_->setRows(std::move(users), std::identity(),
                    [readOnly](const std::string& user, int column) {
                      return column == 0 ? Cell{qs(user)} : actionCell("Unblock", readOnly);
                    });
}

}  // namespace sluice::ui
