#include "ui/pages/inspector/limit_editor.hpp"

#include "policy/quantity.hpp"
#include "ui/models/cells.hpp"
#include "ui/models/limit_words.hpp"
#include "ui/models/words.hpp"
#include "ui/pages/inspector/suggest_panel.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/choice.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/slider.hpp"

namespace sluice::ui {
namespace {

QString valueOf(const Limit& limit) {
  return quotaText(limit.unit, limit.quota.amount, limit.quota.period);
}

}  // namespace

LimitEditor::LimitEditor(Console& console, LimitKey key)
    : console_(console),
      key_(std::move(key)),
      title_(new Label),
      value_((new Field(qs(key_.name) + " value"))->fitted()),
      more_(new Button(Icon::Chevron, "More about " + qs(key_.name))),
      slider_(new Slider(qs(key_.name))),
      bar_(new BucketBar),
      effect_(new Label({}, Type::Small, Tone::Muted)),
      state_(new Label({}, Type::Small, Tone::Muted)),
      problem_((new Label({}, Type::Small, Tone::No))->wrapped()),
      details_(makeDetails()) {
  slider_->setFixedHeight(22);
  bar_->setAccessibleName(qs(key_.name) + " level");
  more_->setCheckable(true);
  // The two sentences have a line each, so that no slider moves while it is being dragged.
  auto* sentences = padded(column({effect_, state_}, 0), {0, 3, 0, 0});
  setLayout(column(
      {row({{title_, 1}, value_, more_}, 4), problem_, slider_, bar_, sentences, details_}, 3));
  problem_->hide();
  details_->hide();

  connect(more_, &Button::toggled, details_, &QWidget::setVisible);
  connect(slider_, &Slider::moved, this, &LimitEditor::slide);
  connect(slider_, &QSlider::sliderReleased, this, [this] { beforeDrag_.reset(); });
  connect(value_, &Field::committed, this, [this](const QString& text) {
    edit([&](const Limit& limit) { return typedFields(limit, text.toStdString()); }, value_);
  });
}

QWidget* LimitEditor::makeDetails() {
  kind_ = footnote();
  mode_ = new Choice(qs(key_.name) + " mode", optionsOf<Mode>());
  burst_ = (new Field(qs(key_.name) + " burst"))->fitted()->onWindow();
  burstRow_ = boxed(row({new Label("Burst"), kStretch, burst_}));
  inherit_ = new Button("Inherit again");
  suggest_ = new Button("Suggest");
  suggest_->setAccessibleName("Suggest " + qs(key_.name));

  connect(mode_, &Choice::chosen, this, [this](int index) {
    edit([&](const Limit&) { return Tree{{"mode", nameOf(static_cast<Mode>(index))}}; });
  });
  connect(burst_, &Field::committed, this, [this](const QString& text) {
    edit([&](const Limit&) { return Tree{{"burst", text.toStdString()}}; }, burst_);
  });
  connect(inherit_, &Button::clicked, this,
          [this] { console_.draft().set(editPathOf(key_), nullptr); });
  connect(suggest_, &Button::clicked, this, &LimitEditor::suggest);
  detailLines_ = column({kind_, row({new Label("Mode"), kStretch, mode_}), burstRow_,
                         row({suggest_, inherit_, kStretch})},
                        8);
  return boxed(padded(column({new Card(detailLines_, Card::Kind::Inset, 10)}), {0, 4, 0, 0}));
}

void LimitEditor::reveal() {
  more_->setChecked(true);
  value_->setFocus();
  value_->selectAll();
}

void LimitEditor::refresh(const telemetry::LimitView* view,
                          const telemetry::TenantDetail* traffic) {
  const Limit* limit = findLimit(*console_.draft().policy(), key_);
  if (!limit) return;
  showValue(*limit, view);
  showDetails(*limit);
  bar_->set(view ? barOf(view->level) : Level{.tone = Tone::Muted});
  effect_->setText(limitEffectText(*limit, traffic));
  state_->setText(view ? limitStateText(*view) : Text(kDash));
  problem_->setVisible(value_->state() == Field::State::Invalid ||
                       burst_->state() == Field::State::Invalid);
  for (QWidget* control :
       std::initializer_list<QWidget*>{value_, slider_, mode_, burst_, inherit_, suggest_}) {
    control->setEnabled(console_.session().canEdit());
  }
}

Text LimitEditor::originOf(const Limit& limit) const {
  const Limit* inForce = findLimit(*console_.session().policy(), key_);
  const QString mode = limit.mode == Mode::Enforce ? "" : qs(nameOf(limit.mode)) + ", ";
  if (inForce && valueOf(*inForce) != valueOf(limit) && !console_.draft().actsAtOnce()) {
    return note(mode + "was " + valueOf(*inForce));
  }
  if (const Limit* inherited = inheritedLimit(*console_.draft().policy(), key_)) {
    return note(mode + qs(nameOf(inherited->origin.kind)) + " has " + valueOf(*inherited));
  }
  return note(mode + originText(limit.origin.kind, limit.origin.name));
}

void LimitEditor::showValue(const Limit& limit, const telemetry::LimitView* view) {
  title_->setText(strong(qs(limit.name)) + " " + originOf(limit));
  value_->setValue(valueOf(limit), console_.draft().touches(editPathOf(key_)));
  const auto amount = static_cast<double>(limit.quota.amount);
  if (!slider_->isSliderDown() && (!scale_.suits(amount) || !isVisible())) {
    scale_ = LogScale(amount, limit.unit == Unit::Usd ? kNanosPerUsd / 100 : 1);
  }
  // Where several positions stand for one value, the arrow keys must be able to pass through them.
  if (!slider_->hasFocus() || scale_.valueAt(slider_->fraction()) != amount) {
    slider_->setFraction(scale_.fractionOf(amount));
  }
  const bool hasPeak = view && view->peak.value_or(0) > 0;
  slider_->setMark(hasPeak ? scale_.fractionOf(static_cast<double>(*view->peak)) : -1);
}

void LimitEditor::showDetails(const Limit& limit) {
  kind_->setText(limitKindText(limit));
  mode_->setCurrent(static_cast<int>(limit.mode));
  burstRow_->setVisible(limit.quota.algorithm == Algorithm::TokenBucket);
  burst_->setValue(qs(spellAmount(limit.quota.size, limit.unit)));
  inherit_->setVisible(inheritedLimit(*console_.draft().policy(), key_) != nullptr);
}

void LimitEditor::slide(double fraction) {
  const std::int64_t amount =
      std::min<std::int64_t>(std::llround(scale_.valueAt(fraction)), kMaxAmount);
  edit([&](const Limit& limit) {
    // The burst is scaled from where the drag began, or rounding would wear it away.
    if (slider_->isSliderDown() && !beforeDrag_) beforeDrag_ = limit;
    const Limit& from = beforeDrag_ ? *beforeDrag_ : limit;
    return amountFields(from, amount);
  });
}

void LimitEditor::suggest() {
  if (!suggestion_) {
    suggestion_ = new SuggestPanel(console_, key_);
    detailLines_->addWidget(suggestion_);
    connect(suggestion_, &SuggestPanel::picked, this, [this](std::int64_t amount) {
      // A suggestion fills the draft and never applies itself, in a demo too.
      console_.draft().setActsAtOnce(false);
      edit([&](const Limit& limit) { return amountFields(limit, amount); });
    });
  }
  suggestion_->ask();
}

void LimitEditor::edit(const std::function<Tree(const Limit&)>& fieldsFor, Field* source) {
  Draft& draft = console_.draft();
  const PolicyPtr policy = draft.policy();
  const Limit* limit = findLimit(*policy, key_);
  if (!limit) return;
  QString problem;
  try {
    problem = draft.edit(limitPatch(draft.tree(), *limit, key_, fieldsFor(*limit)));
  } catch (const Error& error) {
    problem = error.what();
  }
  if (problem.isEmpty()) return;
  if (!source) return console_.notify(Tone::No, problem);
  source->setInvalid(problem);
  problem_->setText(problem);
  problem_->show();
}

}  // namespace sluice::ui
