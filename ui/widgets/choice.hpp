#pragma once

#include <QWidget>

namespace sluice::ui {

/// A few options side by side, of which one is chosen. The arrow keys move the choice.
class Choice : public QWidget {
  Q_OBJECT

public:
  Choice(const QString& name, QStringList options, int current = 0);

  int current() const { return current_; }
  /// Emits nothing; -1 chooses none.
  void setCurrent(int index);
  QRect optionRect(int index) const;
  QSize sizeHint() const override;

Q_SIGNALS:
  /// By the user.
  void chosen(int index);

protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

private:
  void choose(int index);
  int count() const { return static_cast<int>(options_.size()); }

  QStringList options_;
  int current_ = -1;
};

}  // namespace sluice::ui
