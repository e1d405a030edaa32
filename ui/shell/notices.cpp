#include "ui/shell/notices.hpp"

#include <QUrl>

#include "policy/changes.hpp"
#include "ui/models/words.hpp"

namespace sluice::ui {
namespace {

using Notices = std::vector<Notice>;
using Remedy = Notice::Remedy;

/// As a sentence, whoever wrote it.
QString sentenceOf(std::string_view cause) {
  const QString text = capitalised(cause).trimmed();
  return text.isEmpty() || text.endsWith('.') ? text : text + ".";
}

QString sinceText(std::optional<Time> since) {
  return since ? " since " + clockText(*since) : QString();
}

void addLinkNotices(const Session& session, const Draft& draft, Notices& notices) {
  const LinkStatus& status = session.link().status();
  const QString where = session.link().where();
  const QString shown =
      session.hasData() ? " These figures are from " + clockText(session.snapshot()->at) + "." : "";
  switch (status.state) {
    case LinkStatus::State::Connecting:
      notices.push_back({Tone::Muted, "Connecting to " + strong(where) + "…"});
      break;
    case LinkStatus::State::Denied:
      notices.push_back(
          {Tone::No, strong("Not let in to " + where + ". ") + status.cause, Remedy::ConnectAgain});
      break;
    case LinkStatus::State::Disconnected: {
      const qint64 seconds = (status.retry.remainingTime() + 999) / 1000;
      const QString next = status.retry.isForever() ? ""
                           : seconds > 0            ? QString(" Trying again in %1 s.").arg(seconds)
                                                    : " Trying again…";
      notices.push_back({Tone::No,
                         strong("No connection to " + where + ". ") +
                             sentenceOf(status.cause.toStdString()) + shown +
                             (draft.isEmpty() ? "" : " Your draft is kept.") + next,
                         Remedy::RetryNow});
      break;
    }
    case LinkStatus::State::Connected:
      if (session.isStale())
        notices.push_back({Tone::Wait, strong("The gateway has stopped sending updates.") + shown});
      if (status.role == admin::Role::Viewer) {
        notices.push_back(
            {Tone::Muted,
             strong("Read-only. ") + "This is a viewer's token; changes need the admin's.",
             Remedy::ConnectAgain});
      }
  }
}

const char* meanwhileText(std::string_view onFailure) {
  if (onFailure == "allow") return " Meanwhile no limit is enforced.";
  if (onFailure == "deny") return " Meanwhile every request gets 503.";
  return " Meanwhile each replica enforces its share of the last known balances.";
}

void addGatewayNotices(const Session& session, Notices& notices) {
  const telemetry::Snapshot& snapshot = *session.snapshot();
  const telemetry::GatewayInfo& gateway = snapshot.gateway;
  if (gateway.draining) {
    notices.push_back({Tone::Wait, strong("Shutting down. ") + "New requests are refused; " +
                                       countText(snapshot.activity.inFlight) + " still running."});
  }
  if (!gateway.listenError.empty()) {
    notices.push_back({gateway.simulated ? Tone::Wait : Tone::No,
                       strong(gateway.simulated ? "The demo takes no real requests. "
                                                : "No client can connect. ") +
                           sentenceOf(gateway.listenError),
                       session.local() ? Remedy::UseFreePort : Remedy::None});
  }
  if (gateway.store && gateway.store->downSince) {
    notices.push_back(
        {Tone::No, strong("Redis has been down" + sinceText(gateway.store->downSince) + ". ") +
                       sentenceOf(gateway.store->cause) + meanwhileText(gateway.store->onFailure)});
  }
  if (!gateway.storageError.empty()) {
    notices.push_back({Tone::No, strong("Nothing can be saved. ") +
                                     sentenceOf(gateway.storageError) +
                                     " Traffic goes on, but edits will fail."});
  }
  if (!gateway.reloadError.empty()) {
    notices.push_back({Tone::Wait, strong("The config file was not reloaded. ") +
                                       qs(gateway.reloadError).section('\n', 0, 0)});
  }
}

void addUpstreamNotices(const telemetry::Snapshot& snapshot, Notices& notices) {
  using State = telemetry::UpstreamHealth::State;
  for (const telemetry::UpstreamHealth& upstream : snapshot.upstreams) {
    const Text who = "Upstream " + strong(qs(upstream.name));
    if (upstream.state == State::Unreachable) {
      notices.push_back(
          {Tone::No, who + " has been unreachable" + sinceText(upstream.since) + "."});
    } else if (upstream.state == State::RejectsKey) {
      notices.push_back({Tone::No, who + " has been rejecting the gateway's key" +
                                       sinceText(upstream.since) + "."});
    } else if (upstream.heldUntil > snapshot.at + 2s) {
      notices.push_back(
          {Tone::Wait, who + " asked for a pause until " + clockText(*upstream.heldUntil) + "."});
    }
  }
}

void addDraftNotice(const Draft& draft, Notices& notices) {
  const std::optional<Draft::Overtaken>& other = draft.overtaken();
  if (!other) return;
  // A change to something that the draft also changes is the one to show.
  const auto clashes = [&](const Change& change) { return draft.touches(change.path); };
  const auto clash = std::ranges::find_if(other->changes, clashes);
  const Change& shown = clash != other->changes.end() ? *clash : other->changes.back();
  Text text =
      strong(QString("The policy moved to r%1 while you were editing: ").arg(other->revision)) +
      qs(formatPath(shown.path)) + (shown.after ? " is now " + qs(*shown.after) : " was removed");
  if (other->changes.size() > 1)
    text += ", and " + countText(std::ssize(other->changes) - 1, "other change");
  text += other->conflicts.empty() ? ". Your draft is kept, on top of that."
                                   : ". Your draft is kept, and applying it replaces that value.";
  notices.push_back({other->conflicts.empty() ? Tone::Wait : Tone::No, text, Remedy::Discard});
}

}  // namespace

std::vector<Notice> noticesOf(const Session& session, const Draft& draft) {
  Notices notices;
  addLinkNotices(session, draft, notices);
  if (!session.hasData() || !session.isConnected()) return notices;
  const telemetry::Snapshot& snapshot = *session.snapshot();
  addGatewayNotices(session, notices);
  addUpstreamNotices(snapshot, notices);
  addDraftNotice(draft, notices);
  if (snapshot.total.offered == 0 && !snapshot.gateway.address.empty() &&
      !snapshot.gateway.simulated) {
    notices.push_back(
        {Tone::Ok,
         strong("No traffic yet. ") + "Point a client at " + strong(qs(snapshot.gateway.address)) +
             ", or try:  " + Text(Span{.text = curlLine(session), .type = Type::Code}),
         Remedy::CopyCurl});
  }
  return notices;
}

QString curlLine(const Session& session) {
  const telemetry::GatewayInfo& gateway = session.snapshot()->gateway;
  QUrl url((gateway.tls ? "https://" : "http://") + qs(gateway.address) + "/v1/completions");
  if (url.host() == "0.0.0.0" || url.host() == "::") {
    url.setHost(session.local() ? "localhost" : QUrl("//" + session.link().where()).host());
  }
  const auto& tenants = session.policy()->tenants;
  const bool needsKey =
      std::ranges::none_of(tenants, [](const auto& t) { return t.second.anonymous; });
  return "curl " + url.toString(QUrl::FullyEncoded) +
         (needsKey ? R"( -H "Authorization: Bearer $KEY")" : "") +
         R"( -d '{"prompt":"hello","max_tokens":10}')";
}

}  // namespace sluice::ui
