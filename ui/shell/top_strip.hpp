#pragma once

#include "ui/shell/actions.hpp"

namespace sluice::ui {

class Button;
class Choice;
class Label;
class Pill;

/// Which gateway this is and whether its figures are current; the time range, Pause and the menu.
class TopStrip : public QWidget {
  Q_OBJECT

public:
  TopStrip(Console& console, const Actions& actions);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  void refresh();

  Console& console_;
  Label* name_;
  Pill* state_;
  Label* facts_;
  Choice* range_;
  Button* pause_;
};

}  // namespace sluice::ui
