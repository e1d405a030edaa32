#pragma once

#include "ui/link/draft.hpp"
#include "ui/link/feed.hpp"
#include "ui/widgets/chart_axis.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {

/// Somewhere to go, and what to show there.
struct Place {
  QString page;           ///< as in the registry; empty stays on this one
  QString filter;         ///< for Requests: a telemetry::DecisionFilter's text
  bool explains = false;  ///< for Requests: open Why on the newest match
};

/// What all pages share: the gateway, the draft, the time range and the chosen tenant.
class Console : public QObject {
  Q_OBJECT

public:
  explicit Console(std::unique_ptr<Link> link);

  Session& session() { return session_; }
  Draft& draft() { return draft_; }

  /// For every chart over the gateway's time. Its range follows the snapshots.
  ChartAxis& axis() { return axis_; }
  telemetry::Range range() const { return range_; }
  void setRange(telemetry::Range range);

  /// Keeps giving `take` the chosen range's series while `owner` is on show, of `tenant()`'s
  /// traffic or else of all. It also moves the axis, and puts policy changes on it.
  Feed* followSeries(QWidget* owner, std::function<void(const telemetry::Series&)> take,
                     std::function<QString()> tenant = {});

  /// The one in the inspector. Empty stands for all traffic, with the global limits.
  const QString& tenant() const { return tenant_; }
  void selectTenant(const QString& tenant);

  /// The chosen tenant as the policy in force has it, or null.
  const Tenant* tenantInForce() const { return session_.policy()->tenant(tenant_.toStdString()); }

  void go(const Place& place) { Q_EMIT wentTo(place); }
  /// The Requests page, with those of `tenant` (empty: anyone's) that match the further `terms`.
  void showRequests(const QString& tenant, const QString& terms = {}, bool explains = false);
  /// Brings the inspector up on a tenant, and on one of the limits that apply to it.
  void tune(const QString& tenant, const QString& limit = {});

  /// A passing message at the foot of the window.
  void notify(Tone tone, const Text& text, bool offersUndo = false) {
    Q_EMIT notified(tone, text, offersUndo);
  }
  /// Sends a command at once, apart from the draft, and tells the operator `success` or the cause.
  void run(control::Command command, const Text& success, Answer then = {});
  /// Tells the operator `success` and the gateway's notices, or else the cause.
  void report(const control::Result& result, const Text& success, bool offersUndo);

  /// The draft's latest edit, or else this console's latest revision.
  void undo();

  /// Full screen and large type, with nothing but the page.
  bool isPresenting() const { return presenting_; }
  void setPresenting(bool presenting);

Q_SIGNALS:
  void rangeChanged();
  void tenantChanged();
  void presentingChanged();
  void wentTo(const sluice::ui::Place& place);
  void tuneAsked(const QString& limit);
  void notified(sluice::ui::Tone tone, const sluice::ui::Text& text, bool offersUndo);

private:
  void moveAxis(const telemetry::Series& series);

  Session session_;
  Draft draft_;
  ChartAxis axis_{ChartAxis::Kind::Clock};
  telemetry::Range range_ = telemetry::Range::FiveMinutes;
  QString tenant_;
  bool presenting_ = false;
};

}  // namespace sluice::ui
