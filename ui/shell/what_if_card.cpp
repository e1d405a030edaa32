#include "ui/shell/what_if_card.hpp"

#include "ui/models/words.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

constexpr std::chrono::milliseconds kSettling = 300ms;
constexpr std::size_t kMostOtherTenants = 2;

struct Difference {
  QString what;
  Text values;
};

Text beforeAndAfter(const QString& before, const QString& after, bool isWorse) {
  if (before == after) return after + note("  no change");
  return before + " → " + strong(after, isWorse ? Tone::No : Tone::Ok);
}

Difference refusalsOf(const QString& who, const sim::Comparison& it) {
  return {who + " refused", beforeAndAfter(percentText(it.current.refusedShare()),
                                           percentText(it.draft.refusedShare()),
                                           it.draft.refusedShare() > it.current.refusedShare())};
}

Difference waitOf(const QString& who, const sim::Comparison& it) {
  return {who + " wait, p95",
          beforeAndAfter(durationText(it.current.waitP95), durationText(it.draft.waitP95),
                         it.draft.waitP95 > it.current.waitP95)};
}

/// Whichever of refusals and wait has changed more for a tenant, if either has.
std::optional<Difference> differenceFor(const sim::Comparison& it) {
  const double before = toSeconds(it.current.waitP95.value_or(0s));
  const double after = toSeconds(it.draft.waitP95.value_or(0s));
  if (std::abs(it.draft.refusedShare() - it.current.refusedShare()) >= 0.01)
    return refusalsOf(qs(it.tenant), it);
  if (std::abs(after - before) > 0.1 + before / 10) return waitOf(qs(it.tenant), it);
  return {};
}

/// The tenants come losers first, and keep that order. The chosen one is never left out.
std::vector<Difference> differencesIn(const sim::Preview& preview, const std::string& chosen) {
  std::vector<Difference> lines;
  std::size_t others = 0;
  for (const sim::Comparison& it : preview.tenants) {
    const std::optional<Difference> line = differenceFor(it);
    if (line && (it.tenant == chosen || others++ < kMostOtherTenants)) lines.push_back(*line);
  }
  if (others > kMostOtherTenants) {
    lines.push_back({"and " + countText(static_cast<std::int64_t>(others - kMostOtherTenants),
                                        "other tenant")});
  }
  const sim::Comparison& all = *preview.total;
  if (lines.empty()) lines = {refusalsOf("All traffic", all), waitOf("All traffic", all)};
  const auto tokens = [](const sim::Effect& effect) {
    return compactText(static_cast<double>(effect.tokens));
  };
  lines.push_back({"Tokens served", beforeAndAfter(tokens(all.current), tokens(all.draft),
                                                   all.draft.tokens < all.current.tokens)});
  return lines;
}

}  // namespace

WhatIfCard::WhatIfCard(Console& console, QWidget* parent)
    : QWidget(parent),
      console_(console),
      window_(new Label({}, Type::Small, Tone::Muted)),
      lines_(column({}, 4)),
      caveat_(footnote()) {
  setAccessibleName("What if");
  auto* head = row({new Label(strong("What if")), kStretch, window_});
  setLayout(column({new Card(column({head, lines_, caveat_}), Card::Kind::Inset)}));
  hide();
  caveat_->hide();
  settling_.setSingleShot(true);
  connect(&settling_, &QTimer::timeout, this, &WhatIfCard::ask);
  connect(&console.draft(), &Draft::changed, this, &WhatIfCard::onDraftChanged);
}

void WhatIfCard::onDraftChanged() {
  const Draft& draft = console_.draft();
  Tree patch = draft.actsAtOnce() ? Tree() : draft.patch();
  if (patch == previewed_) return;
  previewed_ = std::move(patch);
  ticket_.reset();
  setVisible(!previewed_.empty());
  if (previewed_.empty()) return showMessage({});
  // The last answer stays, so that nothing jumps during a drag; the corner says that it is old.
  window_->setText(toned(Tone::Wait, "replaying…"));
  settling_.start(kSettling);
}

void WhatIfCard::ask() {
  if (previewed_.empty()) return;
  ticket_ = std::make_unique<QObject>();
  console_.session().call(
      admin::calls::preview({control::Patch{previewed_}}), ticket_.get(),
      [this](const sim::Preview& preview) { showPreview(preview); },
      [this](const QString& cause) { showMessage("No preview: " + cause); });
}

void WhatIfCard::showMessage(const QString& message) {
  clearLayout(lines_);
  window_->setText({});
  caveat_->setText(message);
  caveat_->setVisible(!message.isEmpty());
  setToolTip({});
}

void WhatIfCard::showPreview(const sim::Preview& preview) {
  showMessage(qs(preview.message));
  if (!preview.total) return;
  window_->setText("last " + durationText(preview.to - preview.from) + ", replayed");
  for (const Difference& line : differencesIn(preview, console_.tenant().toStdString())) {
    lines_->addLayout(row({{new Label(line.what), 1}, new Label(line.values)}));
  }
  caveat_->setText(
      QString(
          "Today's policy refuses %1 replayed, %2 really. Refused requests' lengths are estimates.")
          .arg(percentText(preview.total->current.refusedShare()),
               percentText(preview.total->real.refusedShare())));
  caveat_->show();
  QStringList notes;
  for (const std::string& said : preview.notes) notes << qs(said);
  setToolTip(plainTip(notes.join('\n')));
}

}  // namespace sluice::ui
