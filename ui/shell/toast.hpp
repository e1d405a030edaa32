#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/pages/console.hpp"

namespace sluice::ui {

class Banner;
class Button;

/// Console::notify's passing message, floating over the foot of `parent`.
class Toast : public QWidget {
  Q_OBJECT

public:
  Toast(Console& console, QWidget* parent);

protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

private:
  void place();

  Banner* banner_;
  Button* undo_;
  QTimer expiry_;
};

}  // namespace sluice::ui
