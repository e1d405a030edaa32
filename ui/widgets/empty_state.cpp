#include "ui/widgets/empty_state.hpp"

#include "ui/widgets/icon_view.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {

EmptyState::EmptyState(Icon icon, const QString& title, const Text& explanation)
    : title_((new Label(strong(title), Type::Lead))->aligned(Qt::AlignHCenter)),
      explanation_(
          (new Label(explanation, Type::Body, Tone::Muted))->wrapped()->aligned(Qt::AlignHCenter)) {
  auto* picture = row({kStretch, new IconView(icon, Tone::Muted, 28), kStretch});
  setLayout(padded(column({kStretch, picture, title_, explanation_, kStretch}, 8), kPageMargin));
}

void EmptyState::set(const QString& title, const Text& explanation) {
  title_->setText(strong(title));
  explanation_->setText(explanation);
}

}  // namespace sluice::ui
