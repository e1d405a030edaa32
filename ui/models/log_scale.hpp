#pragma once

namespace sluice::ui {

/// Three decades round a value, for a slider. Its positions stand for numbers of two digits.
class LogScale {
public:
  LogScale(double around, double least);

  double valueAt(double fraction) const;
  double fractionOf(double value) const;
  /// Whether there is room to move both ways from `value`.
  bool suits(double value) const;

private:
  double least_;
  double low_;
};

}  // namespace sluice::ui
