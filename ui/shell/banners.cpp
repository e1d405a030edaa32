#include "ui/shell/banners.hpp"

#include "ui/link/local_link.hpp"
#include "ui/pages/errands.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

/// More would leave no room for the page.
constexpr std::size_t kMostBanners = 4;

const char* remedyText(Notice::Remedy remedy) {
  constexpr std::array texts = {"",     "Retry now",   "Use another token", "Use a free port",
                                "Copy", "Discard mine"};
  return texts[static_cast<std::size_t>(remedy)];
}

}  // namespace

Banners::Banners(Console& console, const Actions& actions, QWidget* parent)
    : QWidget(parent), console_(console), actions_(actions) {
  setLayout(column({}, 8));
  countdown_.setSingleShot(true);
  connect(&countdown_, &QTimer::timeout, this, &Banners::refresh);
  connect(&console.session(), &Session::snapshotChanged, this, &Banners::refresh);
  connect(&console.session(), &Session::stateChanged, this, &Banners::refresh);
  connect(&console.draft(), &Draft::changed, this, &Banners::refresh);
  refresh();
}

void Banners::refresh() {
  std::vector<Notice> notices = noticesOf(console_.session(), console_.draft());
  notices.resize(std::min(notices.size(), kMostBanners));
  while (lines_.size() < notices.size()) addLine();
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    Line& line = lines_[i];
    line.banner->setVisible(i < notices.size());
    if (i >= notices.size()) continue;
    line.banner->set(notices[i].tone, notices[i].text);
    line.remedy = notices[i].remedy;
    line.button->setText(remedyText(line.remedy));
    line.button->setVisible(line.remedy != Notice::Remedy::None);
  }
  setVisible(!notices.empty());
  if (console_.session().link().status().state == LinkStatus::State::Disconnected)
    countdown_.start(500ms);
}

void Banners::addLine() {
  auto* banner = new Banner;
  Button* button = banner->addButton("");
  connect(button, &Button::clicked, this, [this, i = lines_.size()] { act(lines_[i].remedy); });
  lines_.push_back({banner, button});
  layout()->addWidget(banner);
}

void Banners::act(Notice::Remedy remedy) {
  Session& session = console_.session();
  switch (remedy) {
    case Notice::Remedy::None: return;
    case Notice::Remedy::RetryNow: return session.link().retryNow();
    case Notice::Remedy::ConnectAgain: return actions_.open->trigger();
    case Notice::Remedy::Discard: return actions_.discard->trigger();
    case Notice::Remedy::CopyCurl: return copyText(console_, curlLine(session), "the command");
    case Notice::Remedy::UseFreePort: break;
  }
  host::Options options = session.local()->options();
  options.listen = "127.0.0.1:0";
  session.local()->restart(std::move(options));
}

}  // namespace sluice::ui
