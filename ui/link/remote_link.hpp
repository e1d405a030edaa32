#pragma once

#include <QNetworkAccessManager>
#include <QPointer>
#include <QThreadPool>
#include <QTimer>
#include <QUrl>

#include "ui/link/link.hpp"

namespace sluice::ui {

/// An admin API's address as people type it, with or without `http://` and `/v1`. Throws an Error,
/// also for one to which the token would cross a network unencrypted.
QUrl parseAdminUrl(const QString& text);

/// A gateway's admin API over HTTP. It follows the event stream, and reconnects by itself.
class RemoteLink final : public Link {
  Q_OBJECT

public:
  RemoteLink(QUrl url, const QString& token);
  ~RemoteLink() override;

  void send(admin::Request request, admin::Completion done) override;
  void retryNow() override;
  QString where() const override { return url_.authority(); }

private:
  QNetworkRequest requestFor(std::string_view target) const;
  void readEvents();
  void parseNewest();
  void onParsed(const telemetry::SnapshotPtr& snapshot, const QString& fault);
  void onStreamEnd();
  void drop(const QString& cause, LinkStatus::State state = LinkStatus::State::Disconnected);

  QUrl url_;
  QByteArray authorization_;
  QNetworkAccessManager network_;
  QPointer<QNetworkReply> stream_;
  QByteArray unread_;
  QTimer retry_;
  QTimer silence_;
  int failures_ = 0;
  std::string unparsed_;  ///< the newest event, while the parser is busy with an older one
  bool parsing_ = false;
  QThreadPool parser_;  ///< last, so that it has finished before anything else goes
};

}  // namespace sluice::ui
