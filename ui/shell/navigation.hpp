#pragma once

#include "ui/shell/actions.hpp"

namespace sluice::ui {

class Button;

/// The list of pages on the left, which shrinks to their icons.
class Navigation : public QWidget {
  Q_OBJECT

public:
  explicit Navigation(const Actions& actions);

  void setCurrent(std::size_t page);
  void setNarrow(bool narrow);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  std::vector<Button*> items_;
};

}  // namespace sluice::ui
