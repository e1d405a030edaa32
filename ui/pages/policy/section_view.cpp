#include "ui/pages/policy/section_view.hpp"

#include "ui/models/cells.hpp"
#include "ui/pages/errands.hpp"
#include "ui/pages/policy/additions.hpp"
#include "ui/pages/policy/fields.hpp"
#include "ui/pages/policy/source_view.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

enum class RuleColumn { Name, Value, Method, Mode };

std::vector<Column> ruleColumns() {
  return {
      {"Limit", 120, 2}, {"Value", 150, 2}, {"Method", 150, 3}, {"Mode", 100, 0, Qt::AlignRight}};
}

QString itemId(const Path& path) {
  return qs(formatPath(path));
}

Cell ruleCell(const Limit& limit, bool isOwn, bool changed, RuleColumn column) {
  switch (column) {
    case RuleColumn::Name: {
      const QString source = limit.origin.kind == Origin::Kind::Global ? "global limits"
                             : limit.origin.kind == Origin::Kind::Tenant
                                 ? "the tenant"
                                 : originText(limit.origin.kind, limit.origin.name);
      return {.text = strong(qs(limit.name)) + (changed ? toned(Tone::Ok, "  edited") : Text()),
              .detail = isOwn ? "set here" : "from " + source};
    }
    case RuleColumn::Value:
      return {.text = quotaText(limit.unit, limit.quota.amount, limit.quota.period),
              .detail = scopeText(limit.unit, limit.per)};
    case RuleColumn::Method:
      return {.text = limit.adaptive ? QString("Adaptive")
                      : isHeld(limit.unit)
                          ? QString("Held while running")
                          : capitalised(nameOf(limit.quota.algorithm)).replace('-', ' '),
              .detail = (limit.onExceed == OnExceed::Queue ? "queues" : "refuses") +
                        filterText(limit.filter)};
    case RuleColumn::Mode: break;
  }
  constexpr std::array tones = {Tone::Ok, Tone::Wait, Tone::Muted};
  return {.text = capitalised(nameOf(limit.mode)), .picture = PillMark{tones[indexOf(limit.mode)]}};
}

QString aboutSection(const Section& section, const Policy& policy) {
  switch (section.kind) {
    case Section::Kind::Limits: return "They apply to all traffic, whatever its tenant.";
    case Section::Kind::Queue: return "Where requests wait when a limit that queues has no room.";
    case Section::Kind::Plan:
      return "A plan, with " + countText(tenantsOn(policy, section.path[1]), "tenant") + " on it.";
    case Section::Kind::Model: return "How the models of this pattern are counted and priced.";
    case Section::Kind::Tenant:
      return "A tenant, with the limits that it sets and those that it inherits.";
    case Section::Kind::User: break;
  }
  return "A user of " + qs(section.path[1]) + ".";
}

}  // namespace

SectionView::SectionView(Console& console)
    : console_(console),
      title_(heading({})),
      about_(new Label({}, Type::Small, Tone::Muted)),
      addUser_(new Button("Add a user")),
      remove_(new Button(Icon::Trash, "Remove from the policy", Button::Kind::Normal)),
      form_(new Form(console.draft(), Form::Width::Wide)),
      limits_((new Table("Section's limits", ruleColumns(), 46))->fitted()),
      keys_((new Table("Section's keys", {{"Name", 120, 1}, {"SHA-256", 150, 1}}, 34))->fitted()),
      source_(new SourceView),
      sourceCard_(new Card(column({new Label(strong("As TOML")), source_}, 10))),
      formCard_(new Card(column({form_}), Card::Kind::Panel, 14)) {
  auto* addLimit = new Button("Add a limit", Button::Kind::Normal, Icon::Plus);
  auto* addKey = new Button("Add by hash", Button::Kind::Normal, Icon::Key);
  limitsCard_ = makeItemCard("Limits", limits_, addLimit);
  keysCard_ = makeItemCard("Keys", keys_, addKey);
  limits_->setEmptyText("No limits, so nothing here is refused.");
  keys_->setEmptyText("No keys.");
  enableWhileEditable(console.session(), form_);
  setLayout(
      column({makeHead(),
              {scrolling(column({limitsCard_, formCard_, keysCard_, {sourceCard_, 1000}, kStretch},
                                kCardGap)),
               1}},
             kCardGap));

  const auto choose = [this](const Path& path) { chooseItem(path); };
  connect(addLimit, &Button::clicked, this,
          [this, choose] { askToAddLimit(console_.draft(), this, section_, choose); });
  connect(addKey, &Button::clicked, this,
          [this, choose] { askToAddKey(console_.draft(), this, section_, choose); });
}

QLayout* SectionView::makeHead() {
  enableWhileEditable(console_.session(), addUser_);
  enableWhileEditable(console_.session(), remove_);
  connect(remove_, &Button::clicked, this, &SectionView::removeSection);
  connect(addUser_, &Button::clicked, this, [this] {
    askToAddSection(console_.draft(), this, Section::Kind::User, section_.path,
                    [this](const Path& path) { Q_EMIT userAdded(path); });
  });
  return row({{column({title_, about_}, 2), 1}, addUser_, remove_});
}

QWidget* SectionView::makeItemCard(const QString& title, Table* table, Button* add) {
  enableWhileEditable(console_.session(), add);
  connect(table, &Table::selected, this, [this](const QString& id) {
    const auto found = std::ranges::find(items_, id, itemId);
    if (found != items_.end()) chooseItem(Path(*found));
  });
  return tableCard(table, row({new Label(strong(title)), kStretch, add}));
}

void SectionView::present(const Section& section) {
  const Tree& policy = console_.draft().tree();
  if (section.path != section_.path) item_.clear();
  section_ = section;
  title_->setText(section.title());
  about_->setText(aboutSection(section, *console_.draft().policy()));
  addUser_->setVisible(section.kind == Section::Kind::Tenant);
  remove_->setVisible(!section.kindText().isEmpty());

  items_.clear();
  showLimits();
  showKeys();
  if (std::ranges::find(items_, item_) == items_.end()) {
    item_ = limits_->rows().rowCount() > 0 ? items_.front() : Path();
  }
  chooseItem(Path(item_));

  std::vector<FieldSpec> fields = fieldsOf(section, policy);
  formCard_->setVisible(!fields.empty());
  // With nothing chosen, the right column has it.
  sourceCard_->setVisible(fields.empty() && !item_.empty());
  if (!sourceCard_->isHidden()) source_->present(policy, section);
  form_->present(section.path, std::move(fields));
}

void SectionView::chooseItem(const Path& path) {
  item_ = path;
  limits_->select(itemId(path));
  keys_->select(itemId(path));
  Q_EMIT itemChosen();
}

void SectionView::showLimits() {
  const Draft& draft = console_.draft();
  std::vector<Limit> limits = limitsOf(*draft.policy(), section_);
  for (const Limit& limit : limits) items_.push_back(section_.pathOf(limit));
  limitsCard_->setVisible(section_.hasLimits());
  limits_->release();
  limits_->setRows<RuleColumn>(
      std::move(limits), [this](const Limit& limit) { return itemId(section_.pathOf(limit)); },
      [&draft, section = section_](const Limit& limit, RuleColumn column) {
        const Path path = section.pathOf(limit);
        return ruleCell(limit, path == section.ownPathOf(limit), draft.touches(path), column);
      });
}

void SectionView::showKeys() {
  const Path group = below(section_.path, {"keys"});
  QStringList ids;
  std::vector<std::array<Cell, 2>> cells;
  for (const auto& key : tableAt(console_.draft().tree(), group)) {
    items_.push_back(below(group, {key.key()}));
    ids << itemId(items_.back());
    const boost::json::value* hash = key.value().as_object().if_contains("sha256");
    const bool isText = hash && hash->is_string();
    cells.push_back(
        {Cell{strong(qs(key.key()))}, Cell{isText ? hashText(hash->get_string()) : Text()}});
  }
  keysCard_->setVisible(section_.kind == Section::Kind::Tenant);
  keys_->release();
  keys_->setRows(std::move(ids), [cells = std::move(cells)](std::size_t i, int column) {
    return cells[i][static_cast<std::size_t>(column)];
  });
}

void SectionView::removeSection() {
  const Section section = section_;
  const QString problem = console_.draft().set(section.path, nullptr);
  const Text name = strong(section.title());
  if (problem.isEmpty()) return console_.notify(Tone::Ok, "Removed " + name + ".", true);
  const bool isInUse = section.kind == Section::Kind::Plan && console_.session().canEdit();
  console_.notify(Tone::No, isInUse ? name + " is in use. Move its tenants and users off it first."
                                    : Text(problem));
}

}  // namespace sluice::ui
