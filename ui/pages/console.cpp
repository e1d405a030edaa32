#include "ui/pages/console.hpp"

#include "telemetry/filter.hpp"
#include "ui/models/series.hpp"

namespace sluice::ui {

Console::Console(std::unique_ptr<Link> link) : session_(std::move(link)), draft_(session_) {
  connect(&draft_, &Draft::answered, this, [this](const control::Result& result) {
    if (result.status == control::Status::Stale) {
      notify(Tone::Wait,
             "Not applied: the policy changed just now. Look it over, then apply again.");
    } else if (!result.ok() || !draft_.actsAtOnce()) {
      report(result, QString("Applied as r%1.").arg(result.revision), true);
    }
  });
  connect(&session_, &Session::policyChanged, this, [this] {
    if (!draft_.policy()->tenants.contains(tenant_.toStdString())) selectTenant({});
  });
}

void Console::setRange(telemetry::Range range) {
  if (std::exchange(range_, range) != range) Q_EMIT rangeChanged();
}

Feed* Console::followSeries(QWidget* owner, std::function<void(const telemetry::Series&)> take,
                            std::function<QString()> tenant) {
  struct Seen {
    std::pair<telemetry::Range, QString> subject;
    telemetry::Series series;
  };
  const auto seen = std::make_shared<Seen>();
  const auto question = [this, seen, tenant = std::move(tenant)] {
    const std::pair subject(range_, tenant ? tenant() : QString());
    if (subject != seen->subject || session_.snapshot()->gateway.simulated) *seen = {subject};
    return admin::calls::series(range_, subject.second.toStdString());
  };
  const auto answer = [this, seen, take = std::move(take)](telemetry::Series series) {
    seen->series = continued(seen->series, std::move(series), lengthOf(range_));
    moveAxis(seen->series);
    take(seen->series);
  };
  auto* feed = new Feed(session_, owner, 1s, question, answer);
  connect(this, &Console::rangeChanged, feed, &Feed::refresh);
  return feed;
}

void Console::moveAxis(const telemetry::Series& series) {
  const Time end = series.points.empty() ? session_.snapshot()->at
                                         : series.start + series.step * std::ssize(series.points);
  axis_.setRange(chartTime(end - lengthOf(range_)), chartTime(end));
  std::vector<ChartMark> markers;
  markers.reserve(series.markers.size());
  for (const telemetry::Marker& marker : series.markers) {
    markers.push_back({chartTime(std::min(marker.at, end)), QString("r%1").arg(marker.revision)});
  }
  axis_.setMarkers(std::move(markers));
}

void Console::selectTenant(const QString& tenant) {
  if (tenant == tenant_) return;
  tenant_ = tenant;
  Q_EMIT tenantChanged();
}

void Console::showRequests(const QString& tenant, const QString& terms, bool explains) {
  const QString whose =
      tenant.isEmpty() ? "" : qs(telemetry::DecisionFilter::term("tenant", tenant.toStdString()));
  go({"requests", (whose + " " + terms).trimmed(), explains});
}

void Console::tune(const QString& tenant, const QString& limit) {
  selectTenant(tenant);
  Q_EMIT tuneAsked(limit);
}

void Console::run(control::Command command, const Text& success, Answer then) {
  const bool isEdit = command.isEdit();
  session_.command(std::move(command), this,
                   [this, success, isEdit, then = std::move(then)](const control::Result& result) {
                     report(result, success, isEdit);
                     if (then) then(result);
                   });
}

void Console::undo() {
  if (!draft_.isEmpty()) return draft_.stepBack();
  session_.undo(this, [this](const control::Result& result) {
    report(result, QString("Undone, as r%1.").arg(result.revision), false);
  });
}

void Console::report(const control::Result& result, const Text& success, bool offersUndo) {
  if (!result.ok())
    return notify(Tone::No, strong("That did not go through. ") + qs(result.message));
  Text text = success;
  for (const std::string& notice : result.notices) text += " " + qs(notice);
  notify(result.notices.empty() ? Tone::Ok : Tone::Wait, text,
         offersUndo && result.status == control::Status::Done);
}

void Console::setPresenting(bool presenting) {
  if (std::exchange(presenting_, presenting) != presenting) Q_EMIT presentingChanged();
}

}  // namespace sluice::ui
