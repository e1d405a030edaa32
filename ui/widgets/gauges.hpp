#pragma once

// Small pictures of a state, each as a paint function for table cells and as a widget.

#include <QWidget>
#include <span>

#include "ui/widgets/text.hpp"

namespace sluice::ui {

/// A bucket, in fractions of its size. What is neither available nor reserved is spent.
struct Level {
  double available = 0;
  double reserved = 0;
  bool inDebt = false;
  std::optional<Tone> tone;  ///< left out: by how much is available

  bool operator==(const Level&) const = default;
};

Tone toneOf(const Level& level);

int pillWidth(const QString& text);
/// At the left of `box`, centred vertically.
void paintPill(QPainter& painter, const QRectF& box, Tone tone, const QString& text);
/// Solid for available, hatched for reserved, empty for spent, and a mark for debt.
void paintBucketBar(QPainter& painter, const QRectF& box, const Level& level);
/// From zero to the largest value. NaN is a gap.
void paintSparkline(QPainter& painter, const QRectF& box, std::span<const float> values, Tone tone);

class Pill : public QWidget {
  Q_OBJECT

public:
  explicit Pill(Tone tone = Tone::Muted, const QString& text = {});

  void set(Tone tone, const QString& text);
  QString text() const { return text_; }
  QSize sizeHint() const override;

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  Tone tone_ = Tone::Muted;
  QString text_;
};

class BucketBar : public QWidget {
  Q_OBJECT

public:
  explicit BucketBar(const Level& level = {});

  void set(const Level& level);
  const Level& level() const { return level_; }
  QSize sizeHint() const override { return {64, 10}; }

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  Level level_;
};

}  // namespace sluice::ui
