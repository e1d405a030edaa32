#pragma once

#include <QDialog>
#include <functional>

#include "ui/widgets/button.hpp"
#include "ui/widgets/label.hpp"

class QHBoxLayout;

namespace sluice::ui {

/// For a question or a short form; news goes in a banner. Show it with `open()`, so that the
/// charts keep moving. It deletes itself on closing.
class Dialog : public QDialog {
  Q_OBJECT

public:
  Dialog(QWidget* parent, const QString& title, QLayout* body, const QString& dismiss = "Cancel");

  /// A Primary button also answers Enter. It does not close the dialog: call `accept()`.
  Button* addButton(const QString& text, Button::Kind kind = Button::Kind::Primary);
  /// Shown above the buttons; empty hides it.
  void setProblem(const QString& problem);

private:
  Label* problem_;
  QHBoxLayout* buttons_;
};

/// Asks before something that cannot be taken back, and runs `then` on a yes.
void confirm(QWidget* parent, const QString& title, const Text& consequence, const QString& yes,
             std::function<void()> then);

/// An input under its name, as in a dialog.
QLayout* labelled(const QString& name, QWidget* input, const QString& help = {});

}  // namespace sluice::ui
