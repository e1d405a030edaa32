#pragma once

#include <QBoxLayout>

#include "ui/widgets/label.hpp"

namespace sluice::ui {

class Button;

/// A sentence on its tone's tint, with that tone's shape and any buttons.
class Banner : public QWidget {
  Q_OBJECT

public:
  explicit Banner(Tone tone = Tone::Muted, const Text& text = {});

  void set(Tone tone, const Text& text);
  QString text() const { return label_->text(); }
  Button* addButton(const QString& text);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  Tone tone_;
  Label* label_;
  QHBoxLayout* row_;
};

}  // namespace sluice::ui
