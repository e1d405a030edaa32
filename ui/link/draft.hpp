#pragma once

#include "policy/changes.hpp"
#include "ui/link/session.hpp"

namespace sluice::ui {

/// The operator's edits on top of the policy in force, shared by every page. On a live gateway they
/// gather until `apply`; in a demo they are sent as they are made.
class Draft : public QObject {
  Q_OBJECT

public:
  /// What others did to the policy while there were edits here.
  struct Overtaken {
    std::int64_t revision = 0;
    std::vector<Change> changes;
    std::vector<Path> conflicts;  ///< changed here too: applying replaces their values
  };

  explicit Draft(Session& session);

  /// The policy as it would be. It is always valid.
  const Tree& tree() const { return tree_; }
  const PolicyPtr& policy() const { return policy_; }

  /// Each returns why it was turned down, or nothing if it was taken.
  QString edit(const Tree& patch);
  /// Null removes what is there.
  QString set(const Path& path, boost::json::value value);
  /// The whole policy, as on importing a file.
  QString replace(Tree tree);

  bool isEmpty() const { return patch_.empty(); }
  const Tree& patch() const { return patch_; }
  std::vector<Change> changes() const { return changesBetween(base_, tree_); }
  /// Whether anything at, above or below `path` is changed.
  bool touches(const Path& path) const;
  const std::optional<Overtaken>& overtaken() const { return overtaken_; }

  bool actsAtOnce() const { return atOnce_ && session_.hasPlayer(); }
  /// Turned off, a demo gathers edits too, so that they can be previewed.
  void setActsAtOnce(bool atOnce);
  bool isApplying() const { return applying_; }
  /// One revision, unless the policy has moved meanwhile. The edits stay until it is stored.
  void apply(const QString& note = {});
  void discard();
  /// Takes back the latest edit that has not been applied.
  void stepBack();

Q_SIGNALS:
  /// The edits, or the policy under them.
  void changed();
  void answered(const sluice::control::Result& result);

private:
  /// Moves the edits onto the policy in force.
  void follow();
  void adopt(Tree tree, PolicyPtr policy);
  QString adoptIfValid(Tree tree);
  void onAnswer(const Tree& sent, const control::Result& result);

  Session& session_;
  Tree base_;
  Tree tree_;
  Tree patch_;
  PolicyPtr policy_;
  std::optional<Overtaken> overtaken_;
  bool applying_ = false;
  bool atOnce_ = true;

  // A gesture is a run of quick edits to the same places, such as a drag.
  std::vector<Tree> patchesBeforeGestures_;
  std::vector<Path> gesturePaths_;
  QDeadlineTimer gestureEnd_;
  bool gestureWasSent_ = false;
  QTimer pace_;
};

}  // namespace sluice::ui
