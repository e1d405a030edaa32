#include "ui/widgets/dialog.hpp"

#include "ui/widgets/layout.hpp"

namespace sluice::ui {

Dialog::Dialog(QWidget* parent, const QString& title, QLayout* body, const QString& dismiss)
    : QDialog(parent->window()),
      problem_((new Label({}, Type::Body, Tone::No))->wrapped()),
      buttons_(row({kStretch})) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(oneLine(title));
  setMinimumWidth(scaled(440));
  setLayout(padded(column({heading(title), {body, 1}, problem_, buttons_}, 14), 20));
  problem_->hide();
  connect(addButton(dismiss, Button::Kind::Normal), &Button::clicked, this, &QDialog::reject);
}

Button* Dialog::addButton(const QString& text, Button::Kind kind) {
  auto* button = new Button(text, kind);
  buttons_->addWidget(button);
  button->setDefault(kind == Button::Kind::Primary);
  return button;
}

void Dialog::setProblem(const QString& problem) {
  problem_->setText(problem);
  problem_->setVisible(!problem.isEmpty());
}

void confirm(QWidget* parent, const QString& title, const Text& consequence, const QString& yes,
             std::function<void()> then) {
  auto* dialog = new Dialog(parent, title, column({(new Label(consequence))->wrapped()}));
  QObject::connect(dialog->addButton(yes, Button::Kind::Danger), &Button::clicked, dialog,
                   &QDialog::accept);
  QObject::connect(dialog, &QDialog::accepted, parent, std::move(then));
  dialog->open();
}

QLayout* labelled(const QString& name, QWidget* input, const QString& help) {
  QVBoxLayout* lines = column({new Label(strong(name), Type::Small), input}, 4);
  if (!help.isEmpty()) lines->addWidget(footnote(help));
  return lines;
}

}  // namespace sluice::ui
