#include "ui/pages/policy/policy_page.hpp"

#include <QMenu>

#include "ui/pages/errands.hpp"
#include "ui/pages/policy/additions.hpp"
#include "ui/pages/policy/item_pane.hpp"
#include "ui/pages/policy/section_view.hpp"
#include "ui/pages/policy/transfer.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

Cell sectionCell(const Section& section, bool changed, int column) {
  if (column == 1) return {changed ? toned(Tone::Ok, "edited") : note(section.kindText())};
  const bool isUser = section.kind == Section::Kind::User;
  return {.text = isUser ? "    " + section.title() : strong(section.title()), .tip = section.id()};
}

}  // namespace

PolicyPage::PolicyPage(Console& console)
    : console_(console),
      filter_(new SearchField("Filter the policy")),
      index_(new Table("Sections", {{"Section", 100, 1}, {"", 62, 0, Qt::AlignRight}}, 34)),
      view_(new SectionView(console)),
      pane_(new ItemPane(console)) {
  setLayout(row({makeIndex(), {view_, 1}}, kPageMargin));

  connect(&console.draft(), &Draft::changed, this, [this] {
    isOutdated_ = true;
    if (isVisible()) showDraft();
  });
  connect(view_, &SectionView::itemChosen, this,
          [this] { pane_->present(chosen(), view_->item()); });
  connect(view_, &SectionView::userAdded, this, &PolicyPage::open);
  connect(pane_, &ItemPane::overridden, view_, &SectionView::chooseItem);
}

QWidget* PolicyPage::makeIndex() {
  auto* add = new Button(Icon::Plus, "Add to the policy", Button::Kind::Normal);
  auto* load = new Button("Import", Button::Kind::Normal, Icon::Import);
  auto* save = new Button("Export", Button::Kind::Normal, Icon::Export);
  enableWhileEditable(console_.session(), add);
  enableWhileEditable(console_.session(), load);
  for (Button* button : {load, save})
    button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  index_->setEmptyText("No match");

  connect(add, &Button::clicked, this, [this, add] { offerAdditions(add); });
  connect(load, &Button::clicked, this, [this] { importPolicy(console_, this); });
  connect(save, &Button::clicked, this, [this] { exportPolicy(console_, this); });
  connect(filter_, &QLineEdit::textChanged, this, &PolicyPage::showIndex);
  connect(index_, &Table::selected, this, [this](const QString& id) {
    chosenId_ = id;
    view_->present(Section(chosen()));
  });
  QWidget* side = boxed(column(
      {row({{filter_->onWindow(), 1}, add}), {tableCard(index_), 1}, row({{load, 1}, {save, 1}})},
      kCardGap));
  side->setFixedWidth(scaled(228));
  return side;
}

void PolicyPage::offerAdditions(QWidget* button) {
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  for (const auto kind : {Section::Kind::Plan, Section::Kind::Model, Section::Kind::Tenant}) {
    menu->addAction("Add a " + Section{kind}.kindText(), this, [this, kind] {
      askToAddSection(console_.draft(), this, kind, {}, [this](const Path& path) { open(path); });
    });
  }
  menu->popup(button->mapToGlobal(QPoint(0, button->height() + 4)));
}

QWidget* PolicyPage::sidePane() {
  return pane_;
}

void PolicyPage::refresh(const telemetry::SnapshotPtr&) {
  if (isOutdated_) showDraft();
}

void PolicyPage::reveal(const Place& place) {
  if (place.filter.isEmpty()) return;
  chosenId_ = place.filter;
  filter_->clear();
  showDraft();
}

void PolicyPage::open(const Path& section) {
  reveal({.filter = qs(formatPath(section))});
}

void PolicyPage::showDraft() {
  isOutdated_ = false;
  sections_ = std::make_shared<std::vector<Section>>(sectionsOf(console_.draft().tree()));
  showIndex();
  view_->present(Section(chosen()));
}

void PolicyPage::showIndex() {
  if (!sections_) return;
  const QString sought = filter_->text().trimmed();
  std::vector<const Section*> shown;
  for (const Section& section : *sections_) {
    if (section.id().contains(sought, Qt::CaseInsensitive) ||
        section.title().contains(sought, Qt::CaseInsensitive)) {
      shown.push_back(&section);
    }
  }
  index_->release();
  index_->setRows(std::move(shown), &Section::id,
                  [&draft = console_.draft(), all = sections_](const Section* section, int column) {
                    return sectionCell(*section, draft.touches(section->scope()), column);
                  });
  index_->select(chosen().id());
}

const Section& PolicyPage::chosen() const {
  const auto found = std::ranges::find(*sections_, chosenId_, &Section::id);
  return found == sections_->end() ? sections_->front() : *found;
}

}  // namespace sluice::ui
