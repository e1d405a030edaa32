#pragma once

#include <QWidget>

#include "ui/link/session.hpp"

namespace sluice::ui {

/// Keeps asking the gateway one question for as long as a widget is on show. It follows the
/// snapshots, so it rests while the window is paused, quiet or cut off. The widget owns it.
class Feed : public QObject {
  Q_OBJECT

public:
  /// `question` gives an `admin::Call<T>`, or an optional one; `take` is given each `T`.
  template <class Question, class Take>
  Feed(Session& session, QWidget* owner, std::chrono::milliseconds period, Question question,
       Take take)
      : Feed(session, owner, period) {
    ask_ = [this, question = std::move(question), take = std::move(take)](QObject* ticket) {
      std::optional call = question();
      if (!call) return close();
      const auto done = [this, take](auto&& value) {
        close();
        take(std::forward<decltype(value)>(value));
      };
      session_.call(std::move(*call), ticket, done, [this](const QString& cause) {
        close();
        Q_EMIT failed(cause);
      });
    };
  }

  /// The question has changed: asks now, and drops the answer to the old one.
  void refresh();

Q_SIGNALS:
  void failed(const QString& cause);

protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

private:
  Feed(Session& session, QWidget* owner, std::chrono::milliseconds period);
  void refreshIfDue();
  void close() { ticket_.reset(); }

  Session& session_;
  QWidget& owner_;
  std::chrono::milliseconds period_;
  std::function<void(QObject*)> ask_;
  std::unique_ptr<QObject> ticket_;  ///< the context of the open call
  QDeadlineTimer due_;
  QTimer catchUp_;
  std::int64_t askedAtRevision_ = 0;
};

}  // namespace sluice::ui
