#include "ui/pages/overview/overview_page.hpp"
#include "ui/pages/page.hpp"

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
  };
  return pages;
}

}  // namespace sluice::ui
