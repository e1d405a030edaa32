#include "ui/pages/policy/additions.hpp"

#include "ui/pages/policy/fields.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/combo_box.hpp"
#include "ui/widgets/dialog.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

struct Addition {
  QString what;
  Path group;  ///< the table of named tables
  QString nameTitle = "Name";
  QString example;
  QString help;
  QLayout* more = nullptr;  ///< further inputs, which `content` reads
  std::function<Tree()> content = [] { return Tree(); };
};

void askToAdd(Draft& draft, QWidget* parent, const Addition& addition, Added added) {
  auto* name = new Field(addition.nameTitle, addition.example);
  QVBoxLayout* body = column({labelled(addition.nameTitle, name, addition.help)}, 12);
  if (addition.more) body->addLayout(addition.more);
  auto* dialog = new Dialog(parent, "Add a " + addition.what, body);
  const auto add = [&draft, dialog, name, addition, added = std::move(added)] {
    const Path path = below(addition.group, {name->text().trimmed().toStdString()});
    const QString problem = valueAt(draft.tree(), path)
                                ? "There is a " + addition.what + " of that name already."
                                : draft.set(path, addition.content());
    if (!problem.isEmpty()) return dialog->setProblem(problem);
    dialog->accept();
    added(path);
  };
  QObject::connect(dialog->addButton("Add " + addition.what), &Button::clicked, dialog, add);
  dialog->open();
  name->setFocus();
}

ComboBox* comboOf(const QString& name, const std::vector<FieldSpec::Option>& options) {
  auto* box = new ComboBox(name);
  for (const FieldSpec::Option& option : options) box->addItem(option.label, option.value);
  return box;
}

Addition sectionAddition(Section::Kind kind, const Path& owner) {
  switch (kind) {
    case Section::Kind::Plan:
      return {
          "plan", {"plans"}, "Name", "pro", "A set of limits that tenants and users can be on."};
    case Section::Kind::Model:
      return {"model", {"models"}, "Pattern", "gpt-4o*", "The most specific pattern wins."};
    case Section::Kind::User:
      return {"user", below(owner, {"users"}), "User id", "alice", "As its requests give it."};
    default: return {"tenant", {"tenants"}, "Name", "acme"};
  }
}

}  // namespace

void askToAddSection(Draft& draft, QWidget* parent, Section::Kind kind, const Path& owner,
                     Added added) {
  askToAdd(draft, parent, sectionAddition(kind, owner), std::move(added));
}

void askToAddLimit(Draft& draft, QWidget* parent, const Section& section, Added added) {
  const Origin::Kind origin = section.kind == Section::Kind::Limits ? Origin::Kind::Global
                              : section.kind == Section::Kind::User ? Origin::Kind::User
                                                                    : Origin::Kind::Tenant;
  ComboBox* unit = comboOf("Counts", unitOptions());
  ComboBox* per = comboOf("Per", perOptions(origin));
  auto* value = new Field("Value", exampleValue(Unit::Requests));
  QObject::connect(unit, &QComboBox::currentIndexChanged, value, [value](int index) {
    value->setPlaceholderText(exampleValue(static_cast<Unit>(index)));
  });
  const auto content = [unit, per, value] {
    const QString typed = value->text().trimmed();
    Tree limit;
    if (per->currentIndex() > 0) limit["per"] = per->currentData().toString().toStdString();
    limit[unit->currentData().toString().toStdString()] = typed.toStdString();
    return limit;
  };
  askToAdd(draft, parent,
           {.what = "limit",
            .group = below(section.path, {"limits"}),
            .example = "user-tpm",
            .more = row({{labelled("Counts", unit), 1},
                         {labelled("Value", value), 1},
                         {labelled("Per", per), 1}}),
            .content = content},
           std::move(added));
}

void askToAddKey(Draft& draft, QWidget* parent, const Section& tenant, Added added) {
  auto* hash = new Field("SHA-256", "64 hex digits");
  askToAdd(draft, parent,
           {.what = "key",
            .group = below(tenant.path, {"keys"}),
            .example = "web",
            .more = labelled("SHA-256", hash,
                             "Of a key that you have. The Tenants page makes new keys."),
            .content = [hash] { return Tree{{"sha256", hash->text().trimmed().toStdString()}}; }},
           std::move(added));
}

}  // namespace sluice::ui
