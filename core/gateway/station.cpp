#include "gateway/station.hpp"

#include <utility>

#include "base/chars.hpp"
#include "gateway/buffers.hpp"
#include "gateway/forwarding.hpp"
#include "gateway/provenance.hpp"
#include "gateway/routes.hpp"

namespace sluice::gateway {
namespace {

constexpr Duration kDrainPoll = 20ms;

std::optional<Priority> askedPriority(const net::Headers& headers) {
  const std::string_view asked = headers.get("x-priority");
  for (const std::string_view name : kNames<Priority>) {
    if (chars::equalsIgnoringCase(asked, name)) return fromName<Priority>(name);
  }
  return std::nullopt;
}

bool saysItIsRetry(const net::Headers& headers) {
  return headers.find("x-stainless-retry-count").value_or("0") != "0";
}

void rejectRoute(const net::HttpRequest& request, const net::Responder& responder,
                 const std::string& cors) {
  if (meteredEndpointAt(request.path())) {
    return reject(responder, dialectOf(request), {405, "This path takes only POST."},
                  cors + "allow: POST\r\n");
  }
  reject(responder, dialectOf(request),
         {404,
          "The gateway has no such route. It serves POST /v1/chat/completions, /v1/completions, "
          "/v1/embeddings, /v1/responses and /v1/messages, GET /v1/models, the token-counting "
          "calls, and what [gateway] pass lists.",
          "unknown_url"},
         cors);
}

}  // namespace

Station::Station(const Site& site, net::Loop& loop, net::ServerOptions options)
    : site_(site),
      loop_(loop),
      drainAlarm_(loop, [this] { checkDrained(); }),
      server_(loop, std::move(options), std::bind_front(&Station::serve, this),
              std::bind_front(&Station::letIn, this)) {
  for (const Upstream& upstream : site.upstreams.all()) {
    clients_.emplace_back(loop, upstream.url, upstream.client);
    if (!upstream.authHeader.empty()) upstreamAuthHeaders_.push_back(upstream.authHeader);
  }
}

std::optional<Station::Entry> Station::letIn(const net::HttpRequest& head,
                                             const net::Responder& responder) {
  const GatewaySettings& settings = site_.options.settings;
  if (isPreflight(head)) {
    answerPreflight(head.headers, settings, responder);
    return std::nullopt;
  }
  std::string cors = corsHeaders(head.headers, settings);
  const std::optional<Endpoint> endpoint = routeOf(head, settings.pass);
  if (!endpoint) {
    rejectRoute(head, responder, cors);
    return std::nullopt;
  }
  const Endpoint dialect = dialectOf(head);
  const auto identity = identify(head);
  if (const auto* rejection = std::get_if<Rejection>(&identity)) {
    reject(responder, dialect, *rejection, cors);
    return std::nullopt;
  }
  return Entry{*endpoint, dialect, std::get<Caller>(identity), std::move(cors)};
}

void Station::serve(net::HttpRequest& request, const net::Responder& responder) {
  std::optional<Entry> entry = letIn(request, responder);
  if (!entry) return;
  auto& [endpoint, dialect, caller, cors] = *entry;
  const GatewaySettings& settings = site_.options.settings;
  const net::Headers& headers = request.headers;

  const bool isMetered = endpoint != Endpoint::Passed;
  Arrival arrival{.request = {.tenant = caller.tenant->name,
                              .key = std::string(caller.key),
                              .user = std::string(headers.get("x-user-id")),
                              .address = clientAddress(request, settings.trustedProxies),
                              .endpoint = endpoint,
                              .path = std::string(isMetered ? "" : request.path()),
                              .priority = askedPriority(headers),
                              .bodyBytes = static_cast<std::int64_t>(request.body.size()),
                              .isRetry = saysItIsRetry(headers)},
                  .mayNameUser = !caller.isAnonymous() || caller.tenant->trustUserId,
                  .dialect = dialect,
                  .outgoing = {std::move(request.method), std::move(request.target),
                               upstreamHeaders(headers, isMetered, upstreamAuthHeaders_),
                               std::exchange(request.body, takeBuffer())},
                  .corsHeaders = std::move(cors)};
  std::make_shared<Call>(*this, std::move(arrival), responder)->begin(directory_->policy());
}

std::variant<Caller, Rejection> Station::identify(const net::HttpRequest& request) {
  if (const std::uint64_t epoch = site_.driver.policyEpoch(); epoch != policyEpoch_) {
    policyEpoch_ = epoch;
    directory_.emplace(site_.driver.policy());
  }
  auto identity = directory_->identify(request.headers);
  if (const auto* caller = std::get_if<Caller>(&identity); caller && caller->isAnonymous()) {
    if (auto foreign = refuseForeignPage(request.headers, site_.options.settings)) return *foreign;
  }
  return identity;
}

void Station::drain(Time deadline, std::function<void()> done) {
  server_.stopKeepingAlive();
  drainDeadline_ = deadline;
  onDrained_ = std::move(done);
  checkDrained();
}

void Station::checkDrained() {
  const bool isBusy = !calls_.empty() || server_.busyConnections() > 0;
  if (isBusy && loop_.now() < drainDeadline_) return drainAlarm_.ringBy(loop_.now() + kDrainPoll);
  cutOffCalls();
  if (onDrained_) std::exchange(onDrained_, nullptr)();
}

void Station::cutOffCalls() {
  // The newest first: a slot that is freed should not send a queued request upstream.
  while (!calls_.empty()) calls_.back().cutOff();
}

}  // namespace sluice::gateway
