#pragma once

#include <QWidget>

#include "ui/widgets/chart_axis.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {

/// Totals for a row of periods, as stacked bars. Its text equivalent is its accessible description.
class BarChart : public QWidget {
  Q_OBJECT

public:
  struct Layer {
    QString name;
    std::optional<std::size_t> category;  ///< a `categoryColor`; left out, grey
    std::vector<double> values;           ///< one for each label
  };

  BarChart();

  /// The first layer is at the bottom.
  void set(const QString& title, QStringList labels, std::vector<Layer> layers,
           NumberFormat format);
  QSize sizeHint() const override { return {480, scaled(220)}; }
  QSize minimumSizeHint() const override { return {200, scaled(130)}; }

protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

private:
  double total(qsizetype bar) const;
  QRectF plotArea() const;
  /// The bar's whole column.
  QRectF slotOf(qsizetype bar) const;
  QString readout(qsizetype bar) const;
  void paintHead(QPainter& painter) const;
  void paintScales(QPainter& painter) const;

  QStringList labels_;
  std::vector<Layer> layers_;
  NumberFormat format_;
  double top_ = 1;
};

}  // namespace sluice::ui
