#pragma once

#include <QWidget>

#include "ui/theme/icons.hpp"

namespace sluice::ui {

class IconView : public QWidget {
public:
  IconView(Icon icon, Tone tone, int side = 16);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  Icon icon_;
  Tone tone_;
};

}  // namespace sluice::ui
