#include "net/http_client.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/format.hpp"
#include "net/client_connection.hpp"

namespace sluice::net {
namespace {

/// What follows a request's target, up to the end of its Host header.
std::string hostLineOf(const UpstreamUrl& url) {
  std::string host = formatAddress(url.address);
  if (url.address.port == (url.tls ? 443 : 80)) host.erase(host.rfind(':'));
  return fmt::format(" HTTP/1.1\r\nhost: {}\r\n", host);
}

/// Gathers a whole reply.
class Fetch final : public Transfer {
public:
  Fetch(HttpClient::State& client, ClientRequest request, std::function<void(FetchResult)> done)
      : client_(client), request_(std::move(request)), done_(std::move(done)) {}

  static void start(const std::shared_ptr<Fetch>& fetch, Duration limit) {
    HttpClient::State& client = fetch->client_;
    fetch->place_ = client.fetches.insert(client.fetches.end(), fetch);
    ClientConnection::obtain(client).carry(fetch->request_, *fetch);
    client.loop.after(limit, [weak = std::weak_ptr(fetch), limit] {
      if (const auto late = weak.lock()) {
        late->onFailure({true, late->cancel(), "no reply within " + formatDuration(limit)});
      }
    });
  }

  void onReply(const ReplyPart& part) override {
    HttpResponse& response = result_.response;
    if (part.head) response = {part.head->status, part.head->headers};
    if (response.body.size() + part.body.size() > client_.options.maxFetchBytes) {
      return onFailure({.maybeSent = true, .cause = "its reply is too large"});
    }
    response.body += part.body;
    if (part.last) finish();
  }

  void onFailure(const TransferError& error) override {
    result_.error = error;
    finish();
  }

private:
  void finish() {
    const auto self = *place_;
    cancel();
    client_.fetches.erase(place_);
    done_(std::move(result_));
  }

  HttpClient::State& client_;
  ClientRequest request_;
  std::function<void(FetchResult)> done_;
  FetchResult result_;
  std::list<std::shared_ptr<Transfer>>::iterator place_;
};

}  // namespace

bool Transfer::cancel() {
  if (!connection_) return false;
  const bool maybeSent = connection_->serverMayHaveRequest();
  connection_->close();
  return maybeSent;
}

void Transfer::pause() {
  if (connection_) connection_->setPaused(true);
}

void Transfer::resume() {
  if (connection_) connection_->setPaused(false);
}

HttpClient::HttpClient(Loop& loop, UpstreamUrl url, ClientOptions options) {
  if (!url.tls) options.tls.reset();
  if (url.tls && !options.tls) options.tls = TlsContext::client();
  std::string hostLine = hostLineOf(url);
  state_.reset(new State{loop, std::move(url), std::move(options), std::move(hostLine)});
}

HttpClient::~HttpClient() {
  for (auto* connections : {&state_->idle, &state_->busy}) {
    while (!connections->empty()) connections->front().close();
  }
}

void HttpClient::start(const ClientRequest& request, Transfer& transfer) {
  ClientConnection::obtain(*state_).carry(request, transfer);
}

void HttpClient::fetch(ClientRequest request, Duration limit,
                       std::function<void(FetchResult)> done) {
  Fetch::start(std::make_shared<Fetch>(*state_, std::move(request), std::move(done)), limit);
}

HttpResponse fetch(const UpstreamUrl& url, ClientRequest request, Duration limit,
                   ClientOptions options) {
  Loop loop;
  HttpClient client(loop, url, std::move(options));
  FetchResult result;
  client.fetch(std::move(request), limit, [&](FetchResult fetched) {
    result = std::move(fetched);
    loop.stop();
  });
  loop.run();
  if (result.error)
    throw Error(fmt::format("no answer from {}: {}", url.text, result.error->cause));
  return std::move(result.response);
}

}  // namespace sluice::net
