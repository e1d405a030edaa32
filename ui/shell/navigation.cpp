#include "ui/shell/navigation.hpp"

#include <QPainter>

#include "ui/pages/page.hpp"
#include "ui/theme/box.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

class NavigationItem : public Button {
public:
  explicit NavigationItem(const PageEntry& page) : Button(page.title), glyph_(page.icon) {
    setCheckable(true);
    setAutoExclusive(true);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  }

  QSize sizeHint() const override { return {36, 34}; }

protected:
  void paintEvent(QPaintEvent*) override {
    const Colors& c = colors();
    const Tone tone = isChecked() || underMouse() ? Tone::Text : Tone::Muted;
    const QColor fill = Theme::instance().isDark() ? c.raised : c.line.lighter(103);
    QPainter painter(this);
    paintBox(painter, rect(), isChecked() ? fill : Qt::transparent,
             hasFocus() ? c.ok : Qt::transparent);
    paintIcon(painter, QRect(10, 9, 16, 16), glyph_, colorOf(tone));
    if (width() > 48) {
      paintText(painter, rect().adjusted(36, 0, 0, 0), isChecked() ? strong(text()) : text(),
                Type::Body, tone);
    }
  }

private:
  Icon glyph_;
};

}  // namespace

Navigation::Navigation(const Actions& actions) {
  setAccessibleName("Pages");
  auto* list = column({}, 2);
  for (const PageEntry& page : pageRegistry()) {
    auto* item = new NavigationItem(page);
    item->follow(actions.groups().front().at(std::ssize(items_)));
    items_.push_back(item);
    list->addWidget(item);
  }
  list->addStretch();
  setLayout(padded(list, {8, 12, 9, 12}));
}

void Navigation::setCurrent(std::size_t page) {
  items_.at(page)->setChecked(true);
}

void Navigation::setNarrow(bool narrow) {
  setFixedWidth(narrow ? 53 : 164);
}

void Navigation::paintEvent(QPaintEvent*) {
  QPainter(this).fillRect(width() - 1, 0, 1, height(), colors().line);
}

}  // namespace sluice::ui
