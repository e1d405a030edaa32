#pragma once

// The gateways that this user has connected to. Addresses are in the settings; tokens are in the
// system's keychain and nowhere else.

#include <QUrl>
#include <functional>

class QObject;

namespace sluice::ui {

/// The latest first.
QList<QUrl> savedGateways();
void saveGateway(const QUrl& url);
/// And its token.
void forgetGateway(const QUrl& url);

/// `done` gets an empty token if there is none, or no keychain.
void readToken(const QUrl& url, QObject* context, std::function<void(const QString&)> done);
/// `failed` gets the cause if the keychain did not take it.
void saveToken(const QUrl& url, const QString& token, QObject* context,
               std::function<void(const QString&)> failed);

}  // namespace sluice::ui
