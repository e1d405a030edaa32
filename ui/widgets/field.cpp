#include "ui/widgets/field.hpp"

#include <QKeyEvent>
#include <QPainter>
#include <QStyle>

#include "ui/theme/icons.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {

Field::Field(const QString& name, const QString& placeholder) {
  setAccessibleName(name);
  setPlaceholderText(placeholder);
  connect(this, &QLineEdit::textEdited, this, [this] { setState(State::Normal); });
  connect(this, &QLineEdit::editingFinished, this, [this] {
    if (!isModified()) return;
    setModified(false);
    Q_EMIT committed(text());
  });
}

void Field::setValue(const QString& value, bool changed) {
  value_ = value;
  if (isModified() || state_ == State::Invalid) return;
  if (text() != value) setText(value);
  setState(changed ? State::Changed : State::Normal);
}

void Field::setInvalid(const QString& cause) {
  setState(State::Invalid);
  setToolTip(plainTip(cause));
  setAccessibleDescription(cause);
}

void Field::setState(State state) {
  if (state == state_) return;
  if (std::exchange(state_, state) == State::Invalid) {
    setToolTip({});
    setAccessibleDescription({});
  }
  setProperty("state", state == State::Changed   ? "changed"
                       : state == State::Invalid ? "invalid"
                                                 : "");
  style()->unpolish(this);
  style()->polish(this);
  update();
}

Field* Field::fitted() {
  fitted_ = true;
  setAlignment(Qt::AlignCenter);
  setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  connect(this, &QLineEdit::textChanged, this, &QWidget::updateGeometry);
  return this;
}

Field* Field::onWindow() {
  setProperty("onWindow", true);
  return this;
}

QSize Field::sizeHint() const {
  const int across = fitted_ ? std::clamp(textWidth(text()) + 24, 44, scaled(170)) : scaled(150);
  return {across, scaled(28)};
}

bool Field::event(QEvent* event) {
  // With no typing to take back, Undo is the window's.
  if (event->type() == QEvent::ShortcutOverride && !isModified() &&
      static_cast<QKeyEvent*>(event)->matches(QKeySequence::Undo)) {
    return false;
  }
  return QLineEdit::event(event);
}

void Field::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Escape) return QLineEdit::keyPressEvent(event);
  setState(State::Normal);
  setText(value_);
  clearFocus();
  event->ignore();  // so that a dialog round it closes too
}

SearchField::SearchField(const QString& placeholder) : Field(placeholder, placeholder) {
  setTextMargins(22, 0, 0, 0);
}

void SearchField::paintEvent(QPaintEvent* event) {
  Field::paintEvent(event);
  QPainter painter(this);
  paintIcon(painter, QRect(9, (height() - 16) / 2, 16, 16), Icon::Search, colors().muted);
}

}  // namespace sluice::ui
