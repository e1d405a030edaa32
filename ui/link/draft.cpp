#include "ui/link/draft.hpp"

#include <QEvent>
#include <QGuiApplication>

#include "policy/changes.hpp"
#include "policy/config.hpp"
#include "policy/rebase.hpp"

namespace sluice::ui {
namespace {

constexpr std::chrono::milliseconds kGesturePause = 1s;
/// Each sending is a revision, so a drag makes a few of them and not hundreds.
constexpr std::chrono::milliseconds kDemoPace = 250ms;

/// One is the other or lies within it: a drag's first step may add the table that its next edits.
bool overlap(const Path& a, const Path& b) {
  const auto [inA, inB] = std::ranges::mismatch(a, b);
  return inA == a.end() || inB == b.end();
}

/// Calls back when the mouse button is next let go, anywhere.
class ReleaseWatch : public QObject {
public:
  ReleaseWatch(QObject* owner, std::function<void()> then)
      : QObject(owner), then_(std::move(then)) {
    qGuiApp->installEventFilter(this);
  }

  bool eventFilter(QObject*, QEvent* event) override {
    if (event->type() == QEvent::MouseButtonRelease) {
      qGuiApp->removeEventFilter(this);
      then_();
      deleteLater();
    }
    return false;
  }

private:
  std::function<void()> then_;
};

}  // namespace

Draft::Draft(Session& session) : session_(session), policy_(session.policy()) {
  pace_.setSingleShot(true);
  connect(&pace_, &QTimer::timeout, this, [this] {
    if (actsAtOnce()) apply();
  });
  connect(&session, &Session::policyChanged, this, &Draft::follow);
  follow();
}

QString Draft::edit(const Tree& patch) {
  return replace(mergePatch(tree_, patch));
}

QString Draft::set(const Path& path, boost::json::value value) {
  return edit(patchAt(path, std::move(value)));
}

QString Draft::replace(Tree tree) {
  if (!session_.canEdit()) return session_.readOnlyReason();
  std::vector<Path> paths;
  for (Change& change : changesBetween(tree_, tree)) paths.push_back(std::move(change.path));
  if (paths.empty()) return {};
  Tree before = patch_;
  if (QString problem = adoptIfValid(std::move(tree)); !problem.isEmpty()) return problem;

  const bool continues = !gestureEnd_.hasExpired() &&
                         std::ranges::find_first_of(paths, gesturePaths_, overlap) != paths.end();
  if (!continues) {
    patchesBeforeGestures_.push_back(std::move(before));
    gestureWasSent_ = false;
  }
  gesturePaths_ = std::move(paths);
  // A drag is one gesture, however long it rests on the way.
  if (QGuiApplication::mouseButtons() == Qt::NoButton) {
    gestureEnd_ = QDeadlineTimer(kGesturePause);
  } else if (!gestureEnd_.isForever()) {
    gestureEnd_ = QDeadlineTimer(QDeadlineTimer::Forever);
    new ReleaseWatch(this, [this] { gestureEnd_ = QDeadlineTimer(); });
  }
  if (actsAtOnce() && !pace_.isActive()) apply();
  return {};
}

QString Draft::adoptIfValid(Tree tree) {
  PolicyPtr policy;
  try {
    policy = std::make_shared<Policy>(resolvePolicy(tree));
  } catch (const Invalid& invalid) {
    return QString::fromStdString(invalid.problems().front().message);
  }
  adopt(std::move(tree), std::move(policy));
  return {};
}

void Draft::adopt(Tree tree, PolicyPtr policy) {
  tree_ = std::move(tree);
  policy_ = std::move(policy);
  patch_ = diff(base_, tree_);
  if (isEmpty()) {
    overtaken_.reset();
    patchesBeforeGestures_.clear();
  }
  Q_EMIT changed();
}

bool Draft::touches(const Path& path) const {
  const Tree* level = &patch_;
  for (const std::string& key : path) {
    const boost::json::value* next = level->if_contains(key);
    if (!next) return false;
    if (!(level = next->if_object())) return true;
  }
  return !level->empty();
}

void Draft::follow() {
  if (applying_) return;
  const Tree old = std::exchange(base_, session_.tree());
  if (diff(old, tree_).empty()) return adopt(base_, session_.policy());

  Rebased moved = rebase(old, tree_, base_);
  const std::vector<Change> theirs = changesBetween(old, base_);
  if (!theirs.empty() && !actsAtOnce()) {
    if (!overtaken_) overtaken_ = Overtaken{};
    overtaken_->revision = session_.revision();
    std::ranges::copy(theirs, std::back_inserter(overtaken_->changes));
    std::ranges::copy(moved.conflicts, std::back_inserter(overtaken_->conflicts));
  }
  // Edits that no longer fit, such as to a plan that has gone, are kept too. Apply names the fault.
  if (!adoptIfValid(moved.tree).isEmpty()) adopt(std::move(moved.tree), policy_);
}

void Draft::apply(const QString& note) {
  if (isEmpty() || applying_ || !session_.canEdit()) return;
  applying_ = true;
  control::Command command{.action = control::Patch{patch_}, .note = note.toStdString()};
  if (actsAtOnce()) {
    pace_.start(kDemoPace);
  } else {
    command.ifMatch = session_.revision();
  }
  const bool joinsLast = std::exchange(gestureWasSent_, true) && actsAtOnce();
  const auto done = [this, sent = tree_](const control::Result& result) { onAnswer(sent, result); };
  session_.command(std::move(command), this, done, joinsLast);
  Q_EMIT changed();
}

void Draft::onAnswer(const Tree& sent, const control::Result& result) {
  applying_ = false;
  if (result.ok()) {
    base_ = sent;
    overtaken_.reset();
    patchesBeforeGestures_.clear();
  }
  follow();
  if (actsAtOnce() && !result.ok()) discard();
  if (actsAtOnce() && !pace_.isActive()) apply();
  Q_EMIT answered(result);
}

void Draft::setActsAtOnce(bool atOnce) {
  atOnce_ = atOnce;
  if (actsAtOnce()) apply();
  Q_EMIT changed();
}

void Draft::discard() {
  if (!applying_) adopt(base_, session_.policy());
}

void Draft::stepBack() {
  if (applying_) return;
  if (patchesBeforeGestures_.empty()) return discard();
  const Tree patch = std::move(patchesBeforeGestures_.back());
  patchesBeforeGestures_.pop_back();
  gestureEnd_ = QDeadlineTimer();
  adoptIfValid(mergePatch(base_, patch));
}

}  // namespace sluice::ui
