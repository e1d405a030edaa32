#pragma once

#include <QPainter>

namespace sluice::ui {

/// A rounded box with a one-pixel border; either colour may be transparent.
void paintBox(QPainter& painter, const QRectF& box, const QColor& fill, const QColor& border,
              qreal radius = 6);

inline constexpr qreal kDisabledOpacity = 0.45;

}  // namespace sluice::ui
