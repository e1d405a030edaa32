#pragma once

#include <QWidget>

#include "ui/widgets/chart_axis.hpp"
#include "ui/widgets/chart_line.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {

/// A titled line chart, and the only user of Qt Charts. Its text equivalent is its accessible
/// description.
class Chart : public QWidget {
  Q_OBJECT

public:
  /// `axis` outlives it.
  Chart(const QString& title, ChartAxis& axis);

  /// Any number of points: they are thinned to what the pixels can show.
  void setLines(std::vector<ChartLine> lines);
  const std::vector<ChartLine>& lines() const { return lines_; }
  void setTitle(const QString& title);
  /// A level line, such as the longest wait allowed.
  void setTarget(std::optional<ChartMark> target);
  /// How values are written; `formatCompact` by default.
  void setFormat(NumberFormat format);
  /// The scale reaches at least this, which also lets two charts share one.
  void setLeastTop(double top);
  /// The largest value in the range.
  double peak() const;

  QString summary() const;
  /// Where `x` is, halfway up the plot.
  QPoint pointAt(double x) const;
  QSize sizeHint() const override { return {240, scaled(192)}; }
  QSize minimumSizeHint() const override { return {140, scaled(110)}; }

Q_SIGNALS:
  void picked(double x);

protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void showEvent(QShowEvent* event) override;

private:
  class Plot;

  /// Replots once, however many changes come before the next frame, and never while hidden.
  void replotSoon();

  QString title_;
  ChartAxis& axis_;
  std::vector<ChartLine> lines_;
  std::optional<ChartMark> target_;
  NumberFormat format_;
  double leastTop_ = 0;
  bool replotDue_ = false;
  Plot* plot_;
};

}  // namespace sluice::ui
