#include "ui/pages/history/history_page.hpp"
#include "ui/pages/overview/overview_page.hpp"
#include "ui/pages/page.hpp"
#include "ui/pages/policy/policy_page.hpp"
#include "ui/pages/queue/queue_page.hpp"
#include "ui/pages/requests/requests_page.hpp"
#include "ui/pages/scenarios/scenarios_page.hpp"
#include "ui/pages/tenants/tenants_page.hpp"

namespace sluice::ui {
namespace {

template <class Kind>
Page* makePage(Console& console) {
  return new Kind(console);
}

}  // namespace

std::span<const PageEntry> pageRegistry() {
  static const std::vector<PageEntry> pages = {
      {"Overview", Icon::Overview, makePage<OverviewPage>},
      {"Tenants", Icon::Tenants, makePage<TenantsPage>},
      {"Requests", Icon::Requests, makePage<RequestsPage>},
      {"Queue", Icon::Queue, makePage<QueuePage>},
      {"Policy", Icon::Policy, makePage<PolicyPage>},
      {"Scenarios", Icon::Scenarios, makePage<ScenariosPage>},
      {"History", Icon::History, makePage<HistoryPage>},
  };
  return pages;
}

}  // namespace sluice::ui
