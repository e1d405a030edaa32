#include "sim/player/client_pane.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "admission/explain.hpp"
#include "base/format.hpp"

namespace sluice::sim {
namespace {

std::int64_t typical(const Lengths& lengths) {
  return lengths.median > 0 ? lengths.median : (lengths.min + lengths.max) / 2;
}

}  // namespace

ClientPane::ClientPane(const ClientScript& script, const Source& source, Scheduler& clock,
                       Clients& clients, Time start)
    : script_(script),
      clock_(clock),
      clients_(clients),
      alarm_(clock,
             [this] {
               if (automatic_) send(script_.question);
             }),
      call_{.request = source.request,
            .everyToken = true,
            .habits = {.retries = 1, .patience = source.habits.patience}} {
  Request& request = call_.request;
  request.user = request.address = script.user;
  request.inputTokens = typical(source.input);
  call_.output = std::min(typical(source.output), request.maxOutput.value_or(kMaxAmount));
  if (script.every) alarm_.ringBy(start + 1s);
}

void ClientPane::ask(std::string question) {
  automatic_ = false;
  send(std::move(question));
}

ClientView ClientPane::view() const {
  ClientView view = view_;
  view.waited = clock_.now() - since_;
  return view;
}

void ClientPane::send(std::string question) {
  clients_.drop(handle_);
  view_ = {.question = std::move(question)};
  handle_ = clients_.start(call_, *this);
}

void ClientPane::onSent(const Attempt& attempt) {
  view_ = {.state = ClientView::State::Waiting,
           .question = std::move(view_.question),
           .retried = attempt.retry > 0};
  since_ = attempt.sentAt;
}

void ClientPane::onDecision(const Attempt&, const Decision& decision) {
  if (decision.verdict == Verdict::Admitted) return;
  view_.reply = headline(decision);
  view_.wire = fmt::format("{}, {}", statusOf(decision.reason), nameOf(decision.reason));
  if (!decision.retryAfter) return;
  // The header that its countdown follows: the two differ where retries are spread out.
  if (decision.preciseRetryAfter > *decision.retryAfter) {
    const auto spread = std::chrono::ceil<std::chrono::milliseconds>(decision.preciseRetryAfter);
    view_.wire += fmt::format(", retry-after-ms: {}", spread.count());
  } else {
    view_.wire += fmt::format(", Retry-After: {}", retryAfterSeconds(*decision.retryAfter).count());
  }
}

void ClientPane::onFirstToken(const Attempt& attempt) {
  view_.state = ClientView::State::Streaming;
  view_.status = 200;
  view_.wire = fmt::format("200, first token after {}{}", formatDuration(clock_.now() - since_),
                           attempt.retry > 0 ? ", on the retry" : "");
}

/// The answer's words are spread over the reply's tokens.
void ClientPane::onTokens(std::int64_t tokens) {
  const std::string& answer = script_.answer;
  const auto shown = static_cast<std::size_t>(std::ssize(answer) * tokens / call_.output);
  view_.reply = answer.substr(0, answer.find(' ', shown));
}

void ClientPane::onEnd(const Attempt& attempt) {
  using enum ClientView::State;
  view_.state = attempt.answered() ? Answered : attempt.retryIn ? WillRetry : GaveUp;
  view_.status = attempt.status;
  view_.retryWait = attempt.retryIn.value_or(0s);
  if (attempt.status == 0) {
    view_.reply = "The answer did not come.";
    view_.wire = "No whole answer after " + formatDuration(clock_.now() - since_);
  } else if (attempt.settlement && !attempt.answered()) {
    view_.reply = "The backend could not answer.";
    view_.wire = fmt::format("{}, from the backend", attempt.status);
  }
  since_ = clock_.now();
  if (!attempt.retryIn && script_.every) alarm_.ringBy(since_ + *script_.every);
}

}  // namespace sluice::sim
