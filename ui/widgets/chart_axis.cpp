#include "ui/widgets/chart_axis.hpp"

#include <QDateTime>
#include <cmath>

#include "base/format.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {
namespace {

constexpr double kDaySeconds = 86'400;

double timeStep(double least) {
  for (const double step : {1,   2,   5,    10,   15,   20,   30,     60,     120,    300,
                            600, 900, 1200, 1800, 3600, 7200, 10'800, 21'600, 28'800, 43'200}) {
    if (step >= least) return step;
  }
  return std::ceil(least / kDaySeconds) * kDaySeconds;
}

QDateTime localTimeOf(double seconds) {
  return QDateTime::fromSecsSinceEpoch(std::llround(seconds));
}

}  // namespace

double roundCeiling(double value) {
  if (!(value > 0)) return 1;
  const double decade = std::pow(10, std::floor(std::log10(value)));
  for (const double factor : {1, 2, 3, 4, 6, 8}) {
    if (factor * decade >= value) return factor * decade;
  }
  return 10 * decade;
}

void ChartAxis::setRange(double from, double to) {
  if (!(to > from)) to = from + 1;
  if (from == from_ && to == to_) return;
  from_ = from;
  to_ = to;
  Q_EMIT rangeChanged();
}

void ChartAxis::setMarkers(std::vector<ChartMark> markers) {
  if (markers == markers_) return;
  markers_ = std::move(markers);
  Q_EMIT marksChanged();
}

void ChartAxis::setCrosshair(std::optional<double> at) {
  if (std::exchange(crosshair_, at) != at) Q_EMIT marksChanged();
}

QString ChartAxis::labelOf(double at, bool precise) const {
  const auto whole = std::llround(at);
  switch (kind_) {
    case Kind::Clock:
      if (to_ - from_ > 2 * kDaySeconds)
        return localTimeOf(at).toString(precise ? "d MMM HH:mm" : "d MMM");
      return localTimeOf(at).toString(precise ? "HH:mm:ss" : "HH:mm");
    case Kind::Elapsed: return QString("%1:%2").arg(whole / 60).arg(whole % 60, 2, 10, QChar('0'));
    case Kind::Ago: return whole == 0 ? QString("0") : QString("−%1 s").arg(-whole);
    case Kind::Number: break;
  }
  return format_ ? format_(at) : qs(formatCompact(at));
}

std::vector<ChartMark> ChartAxis::ticks(int most) const {
  const double least = (to_ - from_) / std::max(most, 1);
  const double step = kind_ == Kind::Number ? roundCeiling(least) : timeStep(least);
  const double zone = kind_ == Kind::Clock ? localTimeOf(to_).offsetFromUtc() : 0;
  std::vector<ChartMark> ticks;
  for (auto i = std::llround(std::ceil((from_ + zone) / step));; ++i) {
    const double at = static_cast<double>(i) * step - zone;
    if (at > to_) return ticks;
    ticks.push_back({at, labelOf(at, step < 60)});
  }
}

}  // namespace sluice::ui
