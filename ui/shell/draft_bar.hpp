#pragma once

#include "ui/shell/actions.hpp"

class QCheckBox;

namespace sluice::ui {

class Button;
class Field;
class Label;

/// What the draft holds, with Discard and Apply; with none, Undo. In a demo, also the choice
/// between acting at once and gathering a draft.
class DraftBar : public QWidget {
  Q_OBJECT

public:
  DraftBar(Console& console, const Actions& actions);

private:
  void refresh();

  Console& console_;
  Field* note_;
  Label* summary_;
  QCheckBox* atOnce_;
  Button* undo_;
  Button* discard_;
  Button* apply_;
};

}  // namespace sluice::ui
