#pragma once

#include "ui/pages/page.hpp"
#include "ui/shell/attention.hpp"

class QSettings;
class QStackedLayout;

namespace sluice::ui {

class Actions;
class Navigation;
class SideColumn;

/// The console's window on one gateway. It lays the parts out, and routes between the pages.
class Window : public QWidget {
  Q_OBJECT

public:
  explicit Window(std::unique_ptr<Link> link);
  ~Window() override;

  Console& console() { return console_; }
  Page& page() const { return *pages_[current_].page; }
  QString pageName() const { return pageRegistry()[current_].name(); }

  /// Its size and place, the page and the time range.
  void restoreLayout(const QSettings& settings);
  void saveLayout(QSettings& settings) const;

  /// Closes without asking, once the requests that it hosts have finished.
  void drainAndClose();

Q_SIGNALS:
  void anotherGatewayAsked();
  void closing();

protected:
  bool event(QEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

private:
  struct OpenedPage {
    Page* page = nullptr;
    QWidget* pane = nullptr;
  };

  void connectParts();
  void go(const Place& place);
  void tune(const QString& limit);
  void refreshPage();
  void arrange();
  void present();
  void callAttention();
  void focusFilter();
  bool hostsLiveTraffic();

  Console console_;
  Attention attention_;
  std::vector<OpenedPage> pages_;
  std::size_t current_ = 0;
  bool tuning_ = false;
  bool draining_ = false;
  bool mayClose_ = false;

  Actions* actions_;
  QWidget* strip_;
  Navigation* navigation_;
  SideColumn* side_;
  QStackedLayout* stack_;
  QWidget* pageArea_;
  QWidget* pageFoot_;
  QWidget* toast_;
  std::array<QWidget*, 2> veils_;
};

}  // namespace sluice::ui
