#include "ui/shell/side_column.hpp"

#include <QPainter>
#include <QStackedLayout>

#include "ui/pages/inspector/inspector.hpp"
#include "ui/shell/draft_bar.hpp"
#include "ui/shell/what_if_card.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {

SideColumn::SideColumn(Console& console, const Actions& actions)
    : console_(console),
      inspector_(new Inspector(console)),
      panes_(new QStackedLayout),
      foot_(
          boxed(padded(column({new WhatIfCard(console, this), new DraftBar(console, actions)}, 10),
                       {16, 12, 16, 12}))) {
  auto* back = new Button("Back", Button::Kind::Quiet, Icon::Back);
  back_ = boxed(padded(row({back, kStretch}), {8, 8, 8, 0}));
  QWidget* stack = boxed(panes_);
  stack->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  panes_->addWidget(inspector_);
  setLayout(padded(column({back_, {stack, 1}, foot_}, 0), {1, 0, 0, 0}));

  connect(back, &Button::clicked, this, [this] { showPane(pagePane_); });
  connect(&console.draft(), &Draft::changed, this, &SideColumn::refresh);
  followTheme(this, [this] { setFixedWidth(scaled(332)); });
  refresh();
}

void SideColumn::showPane(QWidget* pane) {
  pagePane_ = pane;
  if (pane && panes_->indexOf(pane) < 0) panes_->addWidget(pane);
  panes_->setCurrentWidget(pane ? pane : inspector_);
  refresh();
}

void SideColumn::tune(const QString& limit) {
  panes_->setCurrentWidget(inspector_);
  refresh();
  inspector_->reveal(limit);
}

void SideColumn::refresh() {
  const bool inspecting = panes_->currentWidget() == inspector_;
  back_->setVisible(inspecting && pagePane_);
  foot_->setVisible(inspecting || (!console_.draft().isEmpty() && !console_.draft().actsAtOnce()));
  update();
}

void SideColumn::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), colors().panel);
  painter.fillRect(0, 0, 1, height(), colors().line);
  if (foot_->isVisible()) painter.fillRect(0, foot_->y(), width(), 1, colors().line);
}

}  // namespace sluice::ui
