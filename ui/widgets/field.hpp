#pragma once

#include <QLineEdit>

namespace sluice::ui {

/// A line of text that live data may refresh without disturbing what is being typed.
class Field : public QLineEdit {
  Q_OBJECT

public:
  enum class State { Normal, Changed, Invalid };

  explicit Field(const QString& name, const QString& placeholder = {});

  /// Shows `value`, unless the user is typing or has left something invalid to be put right.
  /// Escape goes back to it.
  void setValue(const QString& value, bool changed = false);
  /// Marks what was typed as wrong, with `cause` as the tooltip, until it is edited again.
  void setInvalid(const QString& cause);
  /// What was typed has turned out to be right after all.
  void setValid() { setState(State::Normal); }
  State state() const { return state_; }
  /// As wide as its text, as for a value beside a slider.
  Field* fitted();
  /// For a field that stands on the window and not on a card.
  Field* onWindow();

  QSize sizeHint() const override;

Q_SIGNALS:
  /// The user changed the text, then pressed Enter or left the field.
  void committed(const QString& text);

protected:
  bool event(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

private:
  void setState(State state);

  QString value_;
  State state_ = State::Normal;
  bool fitted_ = false;
};

/// The shell's `/` shortcut focuses the first one on the page. Escape empties it.
class SearchField : public Field {
  Q_OBJECT

public:
  explicit SearchField(const QString& placeholder);

protected:
  void paintEvent(QPaintEvent* event) override;
};

}  // namespace sluice::ui
