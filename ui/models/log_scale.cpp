#include "ui/models/log_scale.hpp"

#include <algorithm>
#include <cmath>

namespace sluice::ui {
namespace {

constexpr double kScaleDecades = 3;

}  // namespace

LogScale::LogScale(double around, double least)
    : least_(least),
      low_(std::max(least, std::pow(10, std::floor(std::log10(std::max(around, least))) - 1))) {}

double LogScale::valueAt(double fraction) const {
  const double exact = low_ * std::pow(10, fraction * kScaleDecades);
  const double step = std::max(least_, std::pow(10, std::floor(std::log10(exact)) - 1));
  return std::round(exact / step) * step;
}

double LogScale::fractionOf(double value) const {
  return std::log10(std::max(value, low_) / low_) / kScaleDecades;
}

bool LogScale::suits(double value) const {
  return fractionOf(value) < 0.97 && (fractionOf(value) > 0.03 || low_ == least_);
}

}  // namespace sluice::ui
