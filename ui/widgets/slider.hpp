#pragma once

#include <QSlider>

namespace sluice::ui {

/// A position from 0 to 1; its owner says what that stands for. The scroll wheel does not move it.
class Slider : public QSlider {
  Q_OBJECT

public:
  explicit Slider(const QString& name);

  double fraction() const;
  /// Emits nothing, and is ignored during a drag.
  void setFraction(double fraction);
  /// A tick on the track, such as the observed peak. Negative for none.
  void setMark(double fraction);
  QPoint pointAt(double fraction) const;

  QSize sizeHint() const override { return {120, 20}; }
  QSize minimumSizeHint() const override { return {40, 20}; }

Q_SIGNALS:
  /// By the user, with the pointer or the keys.
  void moved(double fraction);

protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

private:
  double mark_ = -1;
  int grabOffset_ = 0;
};

}  // namespace sluice::ui
