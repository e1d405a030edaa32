#pragma once

#include <QAbstractButton>

#include "ui/widgets/text.hpp"

namespace sluice::ui {

/// A named number with its unit and a line of context. It can be clicked.
class Tile : public QAbstractButton {
  Q_OBJECT

public:
  explicit Tile(const QString& name);

  void set(const QString& value, const QString& unit, const Text& foot, Tone tone = Tone::Text);
  QString value() const { return value_; }
  QSize sizeHint() const override;

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  QString name_, value_, unit_;
  Text foot_;
  Tone tone_ = Tone::Text;
};

}  // namespace sluice::ui
