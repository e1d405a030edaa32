#pragma once

// Surfaces: the boxes that everything else stands in.

#include <QAbstractButton>

#include "ui/theme/icons.hpp"
#include "ui/widgets/label.hpp"

class QHBoxLayout;

namespace sluice::ui {

class Button;

/// A rounded box with a one-pixel border; either colour may be transparent.
void paintBox(QPainter& painter, const QRectF& box, const QColor& fill, const QColor& border,
              qreal radius = 6);

class Card : public QWidget {
  Q_OBJECT

public:
  /// Panel stands on a page. Inset stands on a panel, such as the inspector.
  enum class Kind { Panel, Inset };

  explicit Card(QLayout* content, Kind kind = Kind::Panel, int padding = 12);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  Kind kind_;
};

/// A named number with its unit and a line of context. It can be clicked.
class Tile : public QAbstractButton {
  Q_OBJECT

public:
  explicit Tile(const QString& name);

  void set(const QString& value, const QString& unit, const Text& foot, Tone tone = Tone::Text);
  QString value() const { return value_; }
  QSize sizeHint() const override;

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  QString name_, value_, unit_;
  Text foot_;
  Tone tone_ = Tone::Text;
};

/// A sentence on its tone's tint, with that tone's shape and any buttons.
class Banner : public QWidget {
  Q_OBJECT

public:
  explicit Banner(Tone tone = Tone::Muted, const Text& text = {});

  void set(Tone tone, const Text& text);
  QString text() const { return label_->text(); }
  Button* addButton(const QString& text);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  Tone tone_;
  Label* label_;
  QHBoxLayout* row_;
};

/// Says why there is nothing here, and what to do about it.
class EmptyState : public QWidget {
  Q_OBJECT

public:
  EmptyState(Icon icon, const QString& title, const Text& explanation = {});

  void set(const QString& title, const Text& explanation);
  /// Centred under the explanation.
  void add(QWidget* widget);

private:
  Label* title_;
  Label* explanation_;
};

class IconView : public QWidget {
public:
  IconView(Icon icon, Tone tone, int side = 16);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  Icon icon_;
  Tone tone_;
};

}  // namespace sluice::ui
