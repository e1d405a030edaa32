#include "ui/pages/policy/item_pane.hpp"

#include "ui/models/words.hpp"
#include "ui/pages/errands.hpp"
#include "ui/pages/policy/fields.hpp"
#include "ui/pages/policy/source_view.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/dialog.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

bool isKeyPath(const Path& path) {
  return path.size() == 4 && path[2] == "keys";
}

/// Whom an edit to this limit reaches.
Text reachOf(const Limit& limit, const Policy& policy) {
  const Text name = strong(qs(limit.origin.name), Tone::Text);
  switch (limit.origin.kind) {
    case Origin::Kind::Global:
      return limit.per == Per::Global ? "One balance for all traffic."
                                      : "A global limit, which every tenant inherits.";
    case Origin::Kind::Plan:
      return "Set in the plan " + name + ", which has " +
             countText(tenantsOn(policy, limit.origin.name), "tenant") + ".";
    case Origin::Kind::Tenant: return "Set for the tenant " + name + ".";
    case Origin::Kind::User: break;
  }
  return "Set for the user " + name + ".";
}

}  // namespace

ItemPane::ItemPane(Console& console)
    : console_(console),
      title_(heading({})),
      place_(footnote()),
      form_(new Form(console.draft(), Form::Width::Narrow)),
      source_(new SourceView),
      override_(new Button("Override here")),
      remove_(new Button("Remove", Button::Kind::Danger)) {
  setObjectName("policy item");
  auto* controls = boxed(column({form_, row({override_, kStretch, remove_}), kStretch}, 16));
  editor_ = scrolling(padded(column({controls}), {16, 0, 16, 16}));
  enableWhileEditable(console.session(), controls);
  auto* sourceRoom = padded(column({source_}), {16, 0, 16, 16});
  setLayout(
      column({padded(column({title_, place_}, 2), 16), {editor_, 1}, {boxed(sourceRoom), 1}}, 0));

  connect(override_, &Button::clicked, this, &ItemPane::overrideHere);
  connect(remove_, &Button::clicked, this, &ItemPane::remove);
}

void ItemPane::present(const Section& section, const Path& item) {
  section_ = section;
  item_ = item;
  const bool isKey = isKeyPath(item);
  const std::vector<Limit> limits = limitsOf(*console_.draft().policy(), section);
  const Limit* limit = item.empty() || isKey ? nullptr : limitNamed(limits, item.back());
  editor_->setVisible(isKey || limit);
  source_->parentWidget()->setVisible(!isKey && !limit);
  if (limit) return showLimit(*limit);
  if (!isKey) return showSource();
  title_->setText(qs(item.back()));
  place_->setText("A key of " + strong(section.title(), Tone::Text) + ".");
  override_->hide();
  remove_->show();
  form_->present(item, keyFields());
}

void ItemPane::showLimit(const Limit& limit) {
  const bool isOwn = item_ == section_.ownPathOf(limit);
  title_->setText(qs(limit.name));
  place_->setText(reachOf(limit, *console_.draft().policy()));
  override_->setVisible(!isOwn);
  remove_->setVisible(isOwn);
  form_->present(Path(item_), fieldsOf(limit));
}

void ItemPane::showSource() {
  title_->setText("As TOML");
  place_->setText("This part of the policy, as an export has it.");
  source_->present(console_.draft().tree(), section_);
}

void ItemPane::overrideHere() {
  Draft& draft = console_.draft();
  const Path path = below(section_.path, {"limits", item_.back()});
  const QString problem = draft.set(path, tableAt(draft.tree(), item_));
  if (!problem.isEmpty()) return console_.notify(Tone::No, problem);
  Q_EMIT overridden(path);
}

void ItemPane::remove() {
  const auto removeNow = [this, item = item_] {
    const QString problem = console_.draft().set(item, nullptr);
    if (!problem.isEmpty()) console_.notify(Tone::No, problem);
  };
  if (!isKeyPath(item_)) return removeNow();
  confirm(this, "Remove the key " + qs(item_.back()) + "?",
          "Once this is applied the key is revoked, and not even Undo brings it back.",
          "Remove key", removeNow);
}

}  // namespace sluice::ui
