#include "ui/pages/scenarios/chat_pane.hpp"

#include <QBoxLayout>
#include <QPainter>

#include "sim/player/player.hpp"
#include "ui/theme/box.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

constexpr int kLongestQuestion = 80;

QString wholeSeconds(Duration time) {
  return QString("%1 s").arg(std::chrono::ceil<std::chrono::seconds>(time).count());
}

}  // namespace

class ChatPane::Bubble : public QWidget {
public:
  explicit Bubble(QLayout* content) {
    setLayout(padded(content, {12, 8, 12, 8}));
    hide();
  }

  void setTone(std::optional<Tone> tone) {
    if (std::exchange(tone_, tone) != tone) update();
  }

protected:
  void paintEvent(QPaintEvent*) override {
    QPainter painter(this);
    paintBox(painter, rect(), tone_ ? tintOf(*tone_) : colors().raised, Qt::transparent, 12);
  }

private:
  std::optional<Tone> tone_;
};

ChatPane::ChatPane(PlayerFeed& feed)
    : feed_(feed),
      title_(heading({})),
      hint_(footnote("Send a request of your own, and see what comes of it.")),
      question_(new Label),
      notice_(new Label),
      reply_((new Label)->wrapped()),
      countdown_(new BucketBar),
      asked_(new Bubble(row({question_}))),
      answered_(new Bubble(column({notice_, reply_, countdown_}))),
      wire_(new Label({}, Type::Small, Tone::Muted)),
      field_(new Field("Question", "Ask something")) {
  field_->setMaxLength(kLongestQuestion);
  countdown_->setAccessibleName("Until the retry");
  auto* sendButton = new Button("Send");
  // The card keeps its size as a reply grows, so nothing round it is laid out again.
  auto* card = new Card(column({hint_, row({kStretch, asked_}), answered_, kStretch, wire_,
                                row({{field_, 1}, sendButton})},
                               8),
                        Card::Kind::Inset);
  followTheme(card, [card] { card->setFixedHeight(scaled(280)); });
  setLayout(column({title_, card}, 10));

  connect(sendButton, &Button::clicked, this, &ChatPane::send);
  connect(field_, &QLineEdit::returnPressed, this, &ChatPane::send);
}

void ChatPane::send() {
  const std::string typed = field_->text().trimmed().toStdString();
  field_->clear();
  feed_.send([question = typed.empty() ? stockQuestion_ : typed](sim::Player& player) {
    player.ask(question);
  });
}

void ChatPane::refresh(const sim::PlayerView& view) {
  const sim::ClientView& client = view.client;
  const bool idle = client.state == sim::ClientView::State::Idle;
  stockQuestion_ = view.scenario->client.question;
  title_->setText(qs(view.scenario->client.title));
  question_->setText(qs(client.question));
  wire_->setText(qs(client.wire));
  showReply(client);
  hint_->setVisible(idle);
  asked_->setVisible(!idle);
  answered_->setVisible(!idle);
}

void ChatPane::showReply(const sim::ClientView& client) {
  using enum sim::ClientView::State;
  const Tone tone = client.state == WillRetry ? Tone::Wait
                    : client.state == GaveUp  ? Tone::No
                                              : Tone::Ok;
  answered_->setTone(tone);
  notice_->setVisible(tone != Tone::Ok);
  countdown_->setVisible(client.state == WillRetry);
  if (client.state == WillRetry) {
    const Duration left = std::max(client.retryWait - client.waited, Duration::zero());
    notice_->setText(strong(client.status == 429 ? "High demand" : "No answer yet", tone));
    reply_->setText("We have kept your question and will try again in " + wholeSeconds(left) + ".");
    countdown_->set(
        {.available = 1 - toSeconds(left) / toSeconds(client.retryWait + 1us), .tone = tone});
  } else if (client.state == GaveUp) {
    notice_->setText(strong(client.retried ? "Still no luck" : "No answer", tone));
    reply_->setText(qs(client.reply));
  } else if (client.state == Waiting) {
    reply_->setText(
        muted((client.retried ? "Trying again… " : "Waiting… ") + wholeSeconds(client.waited)));
  } else {
    reply_->setText(qs(client.reply));
  }
}

}  // namespace sluice::ui
