#pragma once

#include <QIcon>

#include "ui/theme/theme.hpp"

class QPainter;

namespace sluice::ui {

enum class Icon {
  None,
  Logo,
  Overview,
  Tenants,
  Requests,
  Queue,
  Policy,
  Scenarios,
  History,
  Play,
  Pause,
  Search,
  Close,
  Plus,
  Undo,
  Trash,
  Key,
  Export,
  Import,
  Menu,
  Server,
  Plug,
  Chevron,
  Back,
};

/// Icons are line drawings on a grid of 16, and are sharp at any size.
void paintIcon(QPainter& painter, const QRectF& box, Icon icon, const QColor& color);

/// A tone's shape, so that colour never stands alone: a dot, a diamond, a triangle or a ring.
void paintMark(QPainter& painter, const QPointF& center, qreal size, Tone tone);

QIcon applicationIcon();

}  // namespace sluice::ui
