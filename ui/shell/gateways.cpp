#include "ui/shell/gateways.hpp"

#include <QSettings>

#include <qt6keychain/keychain.h>

namespace sluice::ui {
namespace {

constexpr const char* kGatewaysKey = "gateways";
constexpr qsizetype kMostGateways = 6;

/// The job deletes itself when it has finished.
template <class Job>
Job* keychainJob(const QUrl& url) {
  auto* job = new Job("Sluice");
  job->setKey(url.toString());
  job->setInsecureFallback(false);
  return job;
}

}  // namespace

QList<QUrl> savedGateways() {
  return QUrl::fromStringList(QSettings().value(kGatewaysKey).toStringList());
}

void saveGateway(const QUrl& url) {
  QList<QUrl> urls = savedGateways();
  urls.removeAll(url);
  urls.prepend(url);
  while (urls.size() > kMostGateways)
    keychainJob<QKeychain::DeletePasswordJob>(urls.takeLast())->start();
  QSettings().setValue(kGatewaysKey, QUrl::toStringList(urls));
}

void forgetGateway(const QUrl& url) {
  QList<QUrl> urls = savedGateways();
  urls.removeAll(url);
  QSettings().setValue(kGatewaysKey, QUrl::toStringList(urls));
  keychainJob<QKeychain::DeletePasswordJob>(url)->start();
}

void readToken(const QUrl& url, QObject* context, std::function<void(const QString&)> done) {
  auto* job = keychainJob<QKeychain::ReadPasswordJob>(url);
  QObject::connect(job, &QKeychain::Job::finished, context, [job, done = std::move(done)] {
    done(job->error() == QKeychain::NoError ? job->textData() : QString());
  });
  job->start();
}

void saveToken(const QUrl& url, const QString& token, QObject* context,
               std::function<void(const QString&)> failed) {
  auto* job = keychainJob<QKeychain::WritePasswordJob>(url);
  job->setTextData(token);
  QObject::connect(job, &QKeychain::Job::finished, context, [job, failed = std::move(failed)] {
    if (job->error() != QKeychain::NoError) failed(job->errorString());
  });
  job->start();
}

}  // namespace sluice::ui
