#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

template <class Box>
Box* filledBox(std::initializer_list<LayoutItem> items, int spacing) {
  auto* box = new Box;
  box->setContentsMargins({});
  box->setSpacing(spacing);
  for (const LayoutItem& item : items) {
    if (item.widget) {
      box->addWidget(item.widget, item.stretch);
    } else if (item.layout) {
      box->addLayout(item.layout, item.stretch);
    } else {
      box->addStretch(1);
    }
  }
  return box;
}

}  // namespace

QHBoxLayout* row(std::initializer_list<LayoutItem> items, int spacing) {
  return filledBox<QHBoxLayout>(items, spacing);
}

QVBoxLayout* column(std::initializer_list<LayoutItem> items, int spacing) {
  return filledBox<QVBoxLayout>(items, spacing);
}

QLayout* padded(QLayout* layout, const QMargins& margins) {
  layout->setContentsMargins(margins);
  return layout;
}

QLayout* padded(QLayout* layout, int margin) {
  return padded(layout, {margin, margin, margin, margin});
}

QWidget* boxed(QLayout* layout) {
  auto* box = new QWidget;
  box->setLayout(layout);
  return box;
}

QScrollArea* scrolling(QLayout* content) {
  auto* area = new QScrollArea;
  area->setWidgetResizable(true);
  area->setFocusPolicy(Qt::NoFocus);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  area->setWidget(boxed(content));
  area->widget()->setAutoFillBackground(false);
  return area;
}

void clearLayout(QLayout* layout) {
  while (QLayoutItem* item = layout->takeAt(0)) {
    if (QWidget* widget = item->widget()) {
      widget->hide();
      widget->deleteLater();
    } else if (item->layout()) {
      clearLayout(item->layout());
    }
    delete item;
  }
}

}  // namespace sluice::ui
