#pragma once

#include <QPushButton>

#include "ui/theme/icons.hpp"

namespace sluice::ui {

/// Its text is shown as it is: `&` marks no shortcut. One with no text needs an accessible name.
class Button : public QPushButton {
  Q_OBJECT

public:
  /// Quiet has no box until it is pointed at.
  enum class Kind { Normal, Primary, Quiet, Danger };

  explicit Button(const QString& text, Kind kind = Kind::Normal, Icon icon = Icon::None);
  /// An icon alone, with `name` as its tooltip and accessible name.
  Button(Icon icon, const QString& name, Kind kind = Kind::Quiet);

  void setGlyph(Icon icon);
  /// Triggers `action`, and is enabled while that is.
  void follow(QAction* action);

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override { return sizeHint(); }

protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

private:
  int contentWidth() const;

  Kind kind_;
  Icon icon_;
};

}  // namespace sluice::ui
