#pragma once

#include <QWidget>

#include "ui/pages/console.hpp"

namespace sluice::ui {

class Table;

/// Who may come in: keys and blocked users.
class AccessTab : public QWidget {
public:
  explicit AccessTab(Console& console);

  void refresh();

private:
  Console& console_;
  Table* keys_;
  Table* blocked_;
};

}  // namespace sluice::ui
