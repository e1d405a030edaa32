#include "admin/what_if.hpp"

#include <malloc.h>

#include "admin/routes.hpp"
#include "base/number.hpp"
#include "control/control.hpp"
#include "json/described.hpp"
#include "policy/quantity.hpp"
#include "sim/what_if/suggest.hpp"

namespace sluice::admin {

namespace {

constexpr std::size_t kMostAskers = 64;

template <class T>
std::optional<Response> jsonIfAny(const std::optional<T>& answer) {
  if (!answer) return std::nullopt;
  return Response{.body = toJson(*answer)};
}

Response superseded() {
  return failure(409, "a newer draft took this one's place");
}

double shareIn(const Target& target) {
  const std::string text = target.text("share");
  if (text.empty()) return sim::SuggestQuery().share;
  const double share = parseNumber<double>(text).value_or(0);
  if (share <= 0 || share >= 1) throw Error("share must be between 0 and 1, such as 0.01");
  return share;
}

}  // namespace

struct WhatIf::Question {
  std::stop_token stop;
  control::Command draft;
  std::optional<Duration> span;
  Solver solve;
  PolicyPtr current;
  PolicyPtr drafted;
  telemetry::ArrivalWindow window;
};

WhatIf::Desk::~Desk() {
  for (auto& [address, source] : asking_) source.request_stop();
}

std::stop_token WhatIf::Desk::admit(const Caller& caller) {
  auto earlier = asking_.find(caller.address);
  if (earlier == asking_.end() && asking_.size() >= kMostAskers) earlier = asking_.begin();
  if (earlier != asking_.end()) {
    earlier->second.request_stop();
    asking_.erase(earlier);
  }
  return asking_[caller.address].get_token();
}

void WhatIf::preview(const Target& target, const Exchange& exchange) {
  control::Command draft;
  if (target.flag("replace")) {
    draft.action = control::Replace{routes::treeIn(exchange.request()), target.flag("keep_keys")};
  } else {
    draft.action = control::Patch{routes::treeIn(exchange.request())};
  }
  ask(previews_, target, exchange, std::move(draft), [](const Question& it) {
    return jsonIfAny(sim::preview(it.window, it.current, it.drafted, it.stop));
  });
}

void WhatIf::suggest(const Target& target, const Exchange& exchange) {
  const sim::SuggestQuery query{target.text("tenant"), target.text("limit"), shareIn(target)};
  if (query.limit.empty()) throw Error("say which limit: /v1/suggest?limit=NAME");
  control::Command draft;
  if (!exchange.request().body.empty()) {
    draft.action = control::Patch{routes::treeIn(exchange.request())};
  }
  ask(suggestions_, target, exchange, std::move(draft), [query](const Question& it) {
    return jsonIfAny(sim::suggest(it.window, it.drafted, query, it.stop));
  });
}

void WhatIf::ask(Desk& desk, const Target& target, const Exchange& exchange, control::Command draft,
                 Solver solve) {
  const auto question = std::make_shared<Question>();
  if (const auto span = target.text("window"); !span.empty()) question->span = parseDuration(span);
  question->stop = desk.admit(exchange.caller());
  question->draft = std::move(draft);
  question->solve = std::move(solve);

  const Services& services = services_;
  const auto solveIt = [=](const telemetry::Deferred<telemetry::ArrivalWindow>& arrivals) {
    if (question->stop.stop_requested()) return exchange.answer(superseded());
    question->window = arrivals();
    exchange.answer(question->solve(*question).value_or(superseded()));
    // A replay takes up to a hundred megabytes, which this thread would otherwise keep for good.
    question->window = {};
    malloc_trim(0);
  };
  const auto copyArrivals = [=, &services, &loop = desk.loop()] {
    if (question->stop.stop_requested()) return exchange.answer(superseded());
    Monitor& monitor = services.monitor;
    exchange.then(
        loop, kNotFound,
        std::bind_front(solveIt, monitor.telemetry().arrivals(monitor.now(), question->span)));
  };
  exchange.then(services.controlLoop, kUnavailable, [=, &services] {
    if (question->stop.stop_requested()) return exchange.answer(superseded());
    const auto trial = services.control.dryRun(question->draft);
    if (!trial.result.ok()) return exchange.answer(routes::responseTo(trial.result));
    question->current = services.control.current()->policy;
    question->drafted = trial.outcome->policy;
    exchange.then(services.monitor.driver().home(), kUnavailable, copyArrivals);
  });
}

}  // namespace sluice::admin
