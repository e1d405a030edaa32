#pragma once

#include <QWidget>
#include <vector>

namespace sluice::ui {

/// Names on the left and their values on the right, for a side pane.
class Facts : public QWidget {
public:
  struct Fact {
    QString name;
    QString value;

    bool operator==(const Fact&) const = default;
  };

  Facts();

  /// Those with no value are left out.
  void set(std::vector<Fact> facts);

private:
  std::vector<Fact> facts_;
};

}  // namespace sluice::ui
