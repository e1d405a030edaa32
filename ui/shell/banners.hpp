#pragma once

#include "ui/shell/actions.hpp"
#include "ui/shell/notices.hpp"

namespace sluice::ui {

class Banner;
class Button;

/// The notices, above the page. It is hidden while there are none.
class Banners : public QWidget {
  Q_OBJECT

public:
  Banners(Console& console, const Actions& actions, QWidget* parent);

private:
  struct Line {
    Banner* banner;
    Button* button;
    Notice::Remedy remedy = Notice::Remedy::None;
  };

  void refresh();
  void addLine();
  void act(Notice::Remedy remedy);

  Console& console_;
  const Actions& actions_;
  std::vector<Line> lines_;
  QTimer countdown_;
};

}  // namespace sluice::ui
