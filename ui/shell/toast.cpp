#include "ui/shell/toast.hpp"

#include <QPainter>

#include "ui/theme/box.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {

Toast::Toast(Console& console, QWidget* parent)
    : QWidget(parent), banner_(new Banner), undo_(banner_->addButton("Undo")) {
  auto* dismiss = new Button(Icon::Close, "Dismiss");
  banner_->setObjectName("toast");
  banner_->layout()->addWidget(dismiss);
  setLayout(padded(column({banner_}), 1));
  hide();
  parent->installEventFilter(this);
  expiry_.setSingleShot(true);
  connect(&expiry_, &QTimer::timeout, this, &QWidget::hide);
  connect(dismiss, &Button::clicked, this, &QWidget::hide);
  connect(undo_, &Button::clicked, &console, &Console::undo);
  // With new edits Undo would take those back, and not what the message is about.
  connect(&console.draft(), &Draft::changed, this, [this, &console] {
    if (!console.draft().isEmpty() && undo_->isVisible()) hide();
  });
  connect(&console, &Console::notified, this,
          [this, &console](Tone tone, const Text& text, bool offersUndo) {
            banner_->set(tone, text);
            undo_->setVisible(offersUndo && console.draft().isEmpty());
            show();
            raise();
            place();
            expiry_.start(tone == Tone::Ok ? 8s : 20s);
          });
}

void Toast::place() {
  banner_->layout()->activate();
  const QRect room = parentWidget()->rect().adjusted(32, 0, -32, -32);
  const int across = std::min(sizeHint().width() + 8, room.width());
  const int tall = heightForWidth(across);
  setGeometry(room.center().x() - across / 2, room.bottom() - tall, across, tall);
}

bool Toast::eventFilter(QObject*, QEvent* event) {
  if (event->type() == QEvent::Resize && isVisible()) place();
  return false;
}

void Toast::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  paintBox(painter, rect(), colors().panel, colors().edge, 9);
}

}  // namespace sluice::ui
