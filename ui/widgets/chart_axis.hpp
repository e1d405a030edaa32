#pragma once

#include <QObject>
#include <functional>
#include <optional>
#include <vector>

#include "base/time.hpp"

namespace sluice::ui {

/// Time as charts take it: seconds since the epoch.
constexpr double chartTime(Time time) {
  return toSeconds(time.time_since_epoch());
}

struct ChartMark {
  double at = 0;
  QString label;

  bool operator==(const ChartMark&) const = default;
};

using NumberFormat = std::function<QString(double)>;

/// The horizontal range, markers and crosshair that any number of charts share.
class ChartAxis : public QObject {
  Q_OBJECT

public:
  /// Clock shows `chartTime` as local time. Elapsed shows seconds as 1:15, and Ago as −30 s.
  enum class Kind { Clock, Elapsed, Ago, Number };

  explicit ChartAxis(Kind kind, QObject* parent = nullptr) : QObject(parent), kind_(kind) {}

  double from() const { return from_; }
  double to() const { return to_; }
  void setRange(double from, double to);

  const std::vector<ChartMark>& markers() const { return markers_; }
  void setMarkers(std::vector<ChartMark> markers);

  std::optional<double> crosshair() const { return crosshair_; }
  void setCrosshair(std::optional<double> at);

  /// For Kind::Number.
  void setFormat(NumberFormat format) { format_ = std::move(format); }
  QString labelOf(double at, bool precise = true) const;
  /// Round positions in the range, no more than about `most`.
  std::vector<ChartMark> ticks(int most) const;

Q_SIGNALS:
  void rangeChanged();
  void marksChanged();

private:
  Kind kind_;
  double from_ = 0;
  double to_ = 1;
  std::vector<ChartMark> markers_;
  std::optional<double> crosshair_;
  NumberFormat format_;
};

/// The least round number that is at least `value`, and whose half is round too.
double roundCeiling(double value);

}  // namespace sluice::ui
