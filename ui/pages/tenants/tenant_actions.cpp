#include "ui/pages/tenants/tenant_actions.hpp"

#include "base/instant.hpp"
#include "policy/quantity.hpp"
#include "ui/models/words.hpp"
#include "ui/pages/errands.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/choice.hpp"
#include "ui/widgets/combo_box.hpp"
#include "ui/widgets/dialog.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

control::Command patchCommand(const Path& path, boost::json::value value, const std::string& note) {
  return {.action = control::Patch{patchAt(path, std::move(value))}, .note = note};
}

/// A flag that is off is left out of the policy.
boost::json::value flagOrNothing(bool on) {
  return on ? boost::json::value(true) : nullptr;
}

control::Command blockCommand(const Session& session, const std::string& tenant,
                              const std::string& user, bool blocked) {
  Path path = {"tenants", tenant, "users", user};
  const boost::json::value* entry = valueAt(session.tree(), path);
  const bool leavesNothing = !blocked && entry && entry->as_object().size() == 1;
  if (!leavesNothing) path.emplace_back("blocked");
  return patchCommand(path, flagOrNothing(blocked),
                      (blocked ? "Block " : "Unblock ") + user + " of " + tenant);
}

Text blockNews(const std::string& user, bool blocked) {
  return strong(qs(user)) + (blocked ? " is blocked." : " is no longer blocked.");
}

void showKeyOnce(Console& console, QWidget* parent, const QString& name, const QString& key) {
  auto* secret = new Field("Key");
  secret->setText(key);
  secret->setReadOnly(true);
  secret->setFont(typeface(Type::Code));
  secret->setMinimumWidth(textWidth(key, Type::Code) + 28);
  auto* body = column({(new Label("Copy it now. The gateway keeps only its hash, so it cannot be "
                                  "shown again."))
                           ->wrapped(),
                       secret, footnote("Clients send it as their API key.")},
                      10);
  auto* dialog = new Dialog(parent, "Key " + name, body, "Done");
  QObject::connect(dialog->addButton("Copy key"), &Button::clicked, dialog,
                   [&console, key] { copyText(console, key, "the key"); });
  dialog->open();
}

}  // namespace

void askToAddTenant(Console& console, QWidget* parent) {
  auto* name = new Field("Tenant name", "acme");
  auto* plan = new ComboBox("Plan", {"No plan"});
  if (const auto* plans = console.session().tree().if_contains("plans")) {
    for (const auto& entry : plans->as_object()) plan->addItem(qs(entry.key()));
  }
  plan->setCurrentIndex(std::min(1, plan->count() - 1));
  auto* priority =
      new Choice("Priority", optionsOf<Priority>(), static_cast<int>(Priority::Standard));
  auto* dialog = new Dialog(
      parent, "Add a tenant",
      column({labelled("Name", name),
              labelled("Plan", plan, "With no plan, only the global limits apply to it."),
              labelled("Priority", priority)},
             12));

  QObject::connect(dialog->addButton("Add tenant"), &Button::clicked, dialog, [=, &console] {
    const QString typed = name->text().trimmed();
    const std::string tenant = typed.toStdString();
    if (console.session().policy()->tenants.contains(tenant)) {
      return dialog->setProblem("There is a tenant of that name already.");
    }
    Tree table;
    if (plan->currentIndex() > 0) table["plan"] = plan->currentText().toStdString();
    table["priority"] = nameOf(static_cast<Priority>(priority->current()));
    control::Command command = patchCommand({"tenants", tenant}, table, "Add tenant " + tenant);
    // Otherwise it would merge into a tenant that someone else has just given this name.
    command.ifMatch = console.session().revision();
    submit(console, dialog, std::move(command), "Added " + strong(typed) + ".",
           [&console, typed](const control::Result&) { console.selectTenant(typed); });
  });
  dialog->open();
  name->setFocus();
}

void askToRemoveTenant(Console& console, QWidget* parent, const Tenant& tenant) {
  const QString name = qs(tenant.name);
  const QString keys = tenant.keys.empty() ? "" : " Clients with its keys get 401 from then on.";
  confirm(parent, "Remove " + name + "?",
          "Its waiting requests are refused, and running ones finish." + keys +
              " Its usage history stays.",
          "Remove tenant", [&console, name, id = tenant.name] {
            console.run(patchCommand({"tenants", id}, nullptr, "Remove tenant " + id),
                        "Removed " + strong(name) + ".");
          });
}

void setSuspended(Console& console, const std::string& tenant, bool suspended) {
  console.run(patchCommand({"tenants", tenant, "suspended"}, flagOrNothing(suspended),
                           (suspended ? "Suspend " : "Resume ") + tenant),
              strong(qs(tenant)) +
                  (suspended ? " is suspended: its requests get 403." : " is served again."));
}

void askToBoost(Console& console, QWidget* parent, const std::string& tenant) {
  static constexpr std::array kFactors = {1.5, 2.0, 3.0, 5.0, 10.0};
  QStringList options;
  for (const double factor : kFactors) options << QString::number(factor) + "×";
  auto* factor = new Choice("Factor", options, 1);
  auto* length = new Field("Duration");
  length->setValue("1h");
  auto* dialog = new Dialog(
      parent, "Boost " + qs(tenant),
      column({labelled("Multiply its limits by", factor),
              labelled("For", length, "Such as 30m, 2h or 1 day. It then ends by itself.")},
             12));

  QObject::connect(dialog->addButton("Start boost"), &Button::clicked, dialog, [=, &console] {
    Duration span{};
    try {
      span = parseDuration(length->text().toStdString());
    } catch (const Error& error) {
      return dialog->setProblem(error.what());
    }
    if (span < 1s) return dialog->setProblem("A boost lasts at least a second.");
    const double by = kFactors[static_cast<std::size_t>(factor->current())];
    const QString terms = options[factor->current()] + " for " + durationText(span);
    // It runs from the gateway's present, which a paused window does not know.
    const auto start = [=, &console](const telemetry::TenantDetail& now) {
      const Time until = std::chrono::ceil<std::chrono::seconds>(now.at + span);
      submit(console, dialog,
             patchCommand({"tenants", tenant, "boost"},
                          Tree{{"factor", by}, {"until", formatInstant(until)}},
                          "Boost " + tenant + " " + terms.toStdString()),
             strong(qs(tenant)) + " is boosted " + terms + ".");
    };
    console.session().call(admin::calls::tenant(tenant), dialog, start,
                           [dialog](const QString& cause) { dialog->setProblem(cause); });
  });
  dialog->open();
  length->setFocus();
  length->selectAll();
}

void endBoost(Console& console, const std::string& tenant) {
  console.run(patchCommand({"tenants", tenant, "boost"}, nullptr, "End the boost of " + tenant),
              strong(qs(tenant)) + " is back on its own limits.");
}

void askToMakeKey(Console& console, QWidget* parent, const std::string& tenant) {
  auto* name = new Field("Key name", "web");
  auto* priority = new Choice("Priority", QStringList("The tenant's") + optionsOf<Priority>());
  auto* dialog =
      new Dialog(parent, "New key for " + qs(tenant),
                 column({labelled("Name", name, "It stands for the key in every record."),
                         labelled("Priority", priority)},
                        12));

  QObject::connect(dialog->addButton("Make key"), &Button::clicked, dialog, [=, &console] {
    const QString typed = name->text().trimmed();
    control::MakeKey key{tenant, typed.toStdString()};
    if (priority->current() > 0) key.priority = static_cast<Priority>(priority->current() - 1);
    submit(console, dialog, {key}, "Made the key " + strong(typed) + ".",
           [&console, parent, typed](const control::Result& result) {
             showKeyOnce(console, parent, typed, qs(result.key));
           });
  });
  dialog->open();
  name->setFocus();
}

void askToRevokeKey(Console& console, QWidget* parent, const std::string& tenant,
                    const std::string& key) {
  confirm(parent, "Revoke the key " + qs(key) + "?",
          "Clients that use it get 401 at once. A revoked key never comes back, not even by Undo.",
          "Revoke key", [&console, tenant, key] {
            console.run({control::RevokeKey{tenant, key}}, "Revoked " + strong(qs(key)) + ".");
          });
}

void askToBlockUser(Console& console, QWidget* parent, const std::string& tenant) {
  auto* id = new Field("User id");
  auto* dialog = new Dialog(
      parent, "Block a user of " + qs(tenant),
      column({labelled("User id", id, "As the Requests page shows it. Its requests get 403.")}));
  QObject::connect(dialog->addButton("Block user"), &Button::clicked, dialog, [=, &console] {
    const std::string user = id->text().trimmed().toStdString();
    submit(console, dialog, blockCommand(console.session(), tenant, user, true),
           blockNews(user, true));
  });
  dialog->open();
  id->setFocus();
}

void setBlocked(Console& console, const std::string& tenant, const std::string& user,
                bool blocked) {
  console.run(blockCommand(console.session(), tenant, user, blocked), blockNews(user, blocked));
}

}  // namespace sluice::ui
