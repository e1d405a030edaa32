#pragma once

#include <QWidget>

#include "ui/widgets/text.hpp"

namespace sluice::ui {

/// One priority's waiting requests as a bar, split by tenant.
class LaneBar : public QWidget {
  Q_OBJECT

public:
  struct Part {
    QString tenant;  ///< empty for the rest together
    QString label;
    std::int64_t queued = 0;
    std::size_t category = 0;

    bool operator==(const Part&) const = default;
  };

  explicit LaneBar(const QString& name);

  /// `scale` requests would fill the bar.
  void set(std::vector<Part> parts, std::int64_t scale);
  QSize sizeHint() const override { return {200, scaled(28)}; }

Q_SIGNALS:
  void picked(const QString& tenant);

protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

private:
  QRectF boxOf(std::size_t index) const;
  const Part* partAt(const QPoint& point) const;

  std::vector<Part> parts_;
  std::int64_t scale_ = 1;
};

}  // namespace sluice::ui
