#pragma once

#include <QWidget>

#include "ui/widgets/text.hpp"

namespace sluice::ui {

/// Text that is never taken for markup. One line, cut with an ellipsis, unless it is told to wrap.
class Label : public QWidget {
  Q_OBJECT

public:
  explicit Label(const Text& text = {}, Type type = Type::Body, Tone tone = Tone::Text);

  /// Cheap when nothing has changed, so it may be called on every snapshot.
  void setText(const Text& text);
  QString text() const { return text_.plain(); }
  void setTone(Tone tone);
  Label* wrapped();
  Label* aligned(Qt::Alignment align);

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;
  int heightForWidth(int width) const override;

protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

private:
  int lineHeight() const;
  /// Lays the text out in `width`, paints it if given a painter, and returns its height.
  int flow(int width, QPainter* painter) const;

  Text text_;
  Type type_;
  Tone tone_;
  Qt::Alignment align_ = Qt::AlignLeft;
  bool wraps_ = false;
};

Label* heading(const QString& text);
/// Small, muted and wrapped.
Label* footnote(const Text& text = {});

}  // namespace sluice::ui
