#include "ui/pages/history/history_page.hpp"

#include <QStackedLayout>
#include <QStackedWidget>

#include "ui/pages/history/revision_list.hpp"
#include "ui/pages/history/usage_pane.hpp"
#include "ui/pages/history/usage_view.hpp"
#include "ui/widgets/choice.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

constexpr int kRevisionsView = 0;
constexpr int kUsageView = 1;

}  // namespace

HistoryPage::HistoryPage(Console& console)
    : view_(new Choice("History's view", {"Revisions", "Usage and spend"})),
      views_(new QStackedLayout),
      panes_(new QStackedWidget) {
  auto* revision = new RevisionPane(console);
  auto* tenant = new UsagePane(console.session());
  usage_ = new UsageView(console, *tenant);
  panes_->addWidget(revision);
  panes_->addWidget(tenant);
  setLayout(column({row({view_, kStretch, usage_->controls()}), {views_, 1}}, kCardGap));
  views_->addWidget(new RevisionList(console, *revision));
  views_->addWidget(usage_);
  connect(view_, &Choice::chosen, this, &HistoryPage::showView);
  showView(kRevisionsView);
}

void HistoryPage::reveal(const Place& place) {
  if (place.filter == "usage") showView(kUsageView);
}

QWidget* HistoryPage::sidePane() {
  return panes_;
}

void HistoryPage::showView(int index) {
  view_->setCurrent(index);
  views_->setCurrentIndex(index);
  panes_->setCurrentIndex(index);
  usage_->controls()->setVisible(index == kUsageView);
}

}  // namespace sluice::ui
