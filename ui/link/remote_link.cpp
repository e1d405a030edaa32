#include "ui/link/remote_link.hpp"

#include <QHostAddress>
#include <QNetworkReply>

#include "admin/calls.hpp"
#include "base/error.hpp"

namespace sluice::ui {
namespace {

constexpr std::chrono::milliseconds kLongestSilence = 8s;
constexpr std::chrono::milliseconds kCallTimeout = 30s;
constexpr qsizetype kMaxEventBytes = qsizetype{256} << 20;

int httpStatusOf(const QNetworkReply& reply) {
  return reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
}

QString failureOf(const QNetworkReply& reply) {
  switch (reply.error()) {
    case QNetworkReply::NoError:
    case QNetworkReply::RemoteHostClosedError: return "The gateway closed the connection.";
    case QNetworkReply::OperationCanceledError: return "The gateway did not answer in time.";
    default: return reply.errorString() + ".";
  }
}

/// Qt counts an error status as an error too, though its reply came whole.
bool cameWhole(const QNetworkReply& reply) {
  return httpStatusOf(reply) != 0 && (reply.error() == QNetworkReply::NoError ||
                                      reply.error() >= QNetworkReply::ContentAccessDenied);
}

}  // namespace

QUrl parseAdminUrl(const QString& text) {
  const QString typed = text.trimmed();
  QUrl url(typed.contains("://") ? typed : "http://" + typed, QUrl::StrictMode);
  if (!url.userInfo().isEmpty()) throw Error("Leave the user and password out of the address.");
  if (!url.isValid() || url.host().isEmpty() ||
      (url.scheme() != "http" && url.scheme() != "https")) {
    throw Error("\"" + typed.toStdString() + "\" is not an address such as http://127.0.0.1:8081.");
  }
  if (url.scheme() == "http" && url.host() != "localhost" &&
      !QHostAddress(url.host()).isLoopback()) {
    throw Error(
        "Over http the token would cross the network in clear. Use https://, or an SSH tunnel.");
  }
  url = url.adjusted(QUrl::StripTrailingSlash | QUrl::RemoveQuery | QUrl::RemoveFragment);
  if (url.path().endsWith("/v1")) url.setPath(url.path().chopped(3));
  if (url.path() == "/") url.setPath({});
  return url;
}

RemoteLink::RemoteLink(QUrl url, const QString& token)
    : url_(std::move(url)), authorization_("Bearer " + token.trimmed().toUtf8()) {
  // A redirect would take the token to an address that nobody chose.
  network_.setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
  retry_.setSingleShot(true);
  silence_.setSingleShot(true);
  connect(&retry_, &QTimer::timeout, this, &RemoteLink::retryNow);
  connect(&silence_, &QTimer::timeout, this, [this] { drop("The gateway has fallen silent."); });
  retryNow();
}

RemoteLink::~RemoteLink() {
  for (QNetworkReply* reply : network_.findChildren<QNetworkReply*>()) reply->disconnect(this);
}

QNetworkRequest RemoteLink::requestFor(std::string_view target) const {
  const QByteArray path(target.data(), static_cast<qsizetype>(target.size()));
  QNetworkRequest request(QUrl::fromEncoded(url_.toEncoded() + path));
  request.setRawHeader("Authorization", authorization_);
  return request;
}

void RemoteLink::send(admin::Request request, admin::Completion done) {
  QNetworkRequest http = requestFor(request.target);
  http.setTransferTimeout(static_cast<int>(kCallTimeout.count()));
  http.setHeader(QNetworkRequest::ContentTypeHeader, "application/json");
  if (!request.ifMatch.empty()) http.setRawHeader("If-Match", request.ifMatch.c_str());
  QNetworkReply* reply = network_.sendCustomRequest(http, request.method.c_str(),
                                                    QByteArray::fromStdString(request.body));
  connect(reply, &QNetworkReply::finished, this, [reply, done = std::move(done)] {
    reply->deleteLater();
    if (!cameWhole(*reply))
      return done({.status = kNoReply, .body = failureOf(*reply).toStdString()});
    done({.status = httpStatusOf(*reply),
          .contentType = reply->rawHeader("Content-Type").toStdString(),
          .etag = reply->rawHeader("ETag").toStdString(),
          .body = reply->readAll().toStdString()});
  });
}

void RemoteLink::retryNow() {
  if (stream_) return;
  retry_.stop();
  unread_.clear();
  stream_ = network_.get(requestFor(admin::kEventsPath));
  connect(stream_, &QNetworkReply::readyRead, this, &RemoteLink::readEvents);
  connect(stream_, &QNetworkReply::finished, this, &RemoteLink::onStreamEnd);
  silence_.start(kLongestSilence);
}

void RemoteLink::readEvents() {
  if (httpStatusOf(*stream_) != 200) return;
  silence_.start(kLongestSilence);
  const QByteArray more = stream_->readAll();
  unread_ += more;
  if (unread_.size() > kMaxEventBytes) return drop("It sent an event that does not end.");
  if (!more.contains('\n')) return;

  // Every event is a whole snapshot, so only the last whole one is worth reading.
  const QByteArray lines = '\n' + unread_.first(unread_.lastIndexOf('\n') + 1);
  unread_.remove(0, lines.size() - 1);
  const qsizetype event = lines.lastIndexOf("\ndata:");
  if (event < 0) return;
  unparsed_.assign(lines.data() + event + 6, lines.data() + lines.indexOf('\n', event + 1));
  parseNewest();
}

// A thousand tenants take longer to read than a frame may.
void RemoteLink::parseNewest() {
  if (unparsed_.empty() || std::exchange(parsing_, true)) return;
  parser_.start([this, json = std::exchange(unparsed_, {})] {
    telemetry::SnapshotPtr snapshot;
    QString fault;
    try {
      snapshot = std::make_shared<telemetry::Snapshot>(admin::readSnapshot(json));
    } catch (const Error& error) {
      fault = error.what();
    }
    QMetaObject::invokeMethod(
        this, [this, snapshot, fault] { onParsed(snapshot, fault); }, Qt::QueuedConnection);
  });
}

void RemoteLink::onParsed(const telemetry::SnapshotPtr& snapshot, const QString& fault) {
  parsing_ = false;
  if (!stream_ || httpStatusOf(*stream_) != 200) return;
  if (!snapshot) return drop("Its events cannot be read: " + fault);
  parseNewest();
  if (status().state != LinkStatus::State::Connected) {
    failures_ = 0;
    const std::string role = stream_->rawHeader(admin::kRoleHeader.data()).toStdString();
    setStatus({.state = LinkStatus::State::Connected,
               .role = fromName<admin::Role>(role).value_or(admin::Role::Viewer)});
  }
  Q_EMIT snapshotCame(snapshot);
}

void RemoteLink::onStreamEnd() {
  const int code = httpStatusOf(*stream_);
  if (code == 401)
    return drop("The gateway does not accept this token.", LinkStatus::State::Denied);
  if (code == 0 || code == 200) return drop(failureOf(*stream_));
  drop(QString("It answered %1. Is this the admin port?").arg(code));
}

void RemoteLink::drop(const QString& cause, LinkStatus::State state) {
  QNetworkReply* stream = std::exchange(stream_, nullptr);
  stream->disconnect(this);
  stream->abort();
  stream->deleteLater();
  silence_.stop();
  unparsed_.clear();
  const std::chrono::milliseconds wait = 1s * (1 << std::min(failures_++, 3));
  if (state == LinkStatus::State::Disconnected) retry_.start(wait);
  setStatus({state, status().role, cause, QDeadlineTimer(wait)});
}

}  // namespace sluice::ui
