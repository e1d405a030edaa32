#include "net/http_client.hpp"

#include <fmt/format.h>

#include "net/http_server.hpp"
#include "support/catch.hpp"
#include "support/certificate.hpp"
#include "support/http.hpp"
#include "support/loop_thread.hpp"

namespace sluice::test {
namespace {

/// Its loop runs only during a fetch, so between two it learns nothing of what the server did.
struct Fetcher {
  explicit Fetcher(const std::string& url, net::ClientOptions options = {})
      : client(loop, parseUpstreamUrl(url), std::move(options)) {}

  net::FetchResult post(std::string body = "{}", Duration limit = kPatience) {
    net::FetchResult result;
    client.fetch({"POST", "/p", "", std::move(body)}, limit, [&](net::FetchResult fetched) {
      result = std::move(fetched);
      loop.stop();
    });
    loop.run();
    return result;
  }

  net::Loop loop;
  net::HttpClient client;
};

ScriptedServer::Script saying(std::string bytes, bool thenClose = false) {
  return [bytes = std::move(bytes), thenClose](Wire& wire, const Message&) {
    wire.send(bytes);
    if (thenClose) wire.close();
  };
}

struct TlsEcho {
  explicit TlsEcho(const Certificate& certificate)
      : server(loop, {.tls = net::TlsContext::server(certificate.file(), certificate.keyFile())},
               [](const net::HttpRequest& request, const net::Responder& responder) {
                 responder.send(200, "", request.body);
               }),
        port(server.listen({"127.0.0.1", 0}).port) {}

  std::string url(std::string_view host) const { return fmt::format("https://{}:{}", host, port); }

  net::Loop loop;
  net::HttpServer server;
  std::uint16_t port;
  LoopThread thread{loop};
};

}  // namespace

TEST_CASE("requests share a connection, and go under the URL's prefix") {
  ScriptedServer server(saying(replyText(200, "ok")));
  Fetcher fetcher(server.url() + "/base/v1");
  for (int i = 0; i < 3; ++i) CHECK(fetcher.post().response.body == "ok");
  CHECK(server.connections() == 1);
  CHECK(server.requests()[0].startLine == "POST /base/p HTTP/1.1");
  CHECK(server.requests()[0].header("host") == fmt::format("127.0.0.1:{}", server.port()));
}

TEST_CASE("a reply is read in any framing, a byte at a time") {
  const std::string text = GENERATE(
      replyText(200, "hello"), "HTTP/1.1 103 Early Hints\r\nX: y\r\n\r\n" + replyText(200, "hello"),
      "HTTP/1.0 200 OK\r\n\r\nhello",
      "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n");
  ScriptedServer server([&](Wire& wire, const Message&) {
    for (const char byte : text) {
      wire.send({&byte, 1});
      std::this_thread::sleep_for(200us);
    }
    wire.close();
  });
  const auto result = Fetcher(server.url()).post();
  CHECK_FALSE(result.error);
  CHECK(result.response.status == 200);
  CHECK(result.response.body == "hello");
  CHECK_FALSE(result.response.headers.find("x"));
}

TEST_CASE("a connection that the server closed while idle is never an error") {
  ScriptedServer server(saying(replyText(200, "ok"), true));
  Fetcher fetcher(server.url());
  // At once the request is written to the dead connection; later it is checked first.
  const Duration pause = GENERATE(0ms, 10ms);
  for (int i = 0; i < 20; ++i) {
    REQUIRE(fetcher.post().response.body == "ok");
    while (server.openConnections() > 0) std::this_thread::yield();
    std::this_thread::sleep_for(pause);
  }
  CHECK(server.requests().size() == 20);
}

TEST_CASE("a request that the server has read is never sent again") {
  ScriptedServer server(saying(replyText(200, "ok")));
  Fetcher fetcher(server.url());
  fetcher.post();
  SECTION("it closes") {
    server.play(saying("", true));
  }
  SECTION("it resets") {
    server.play([](Wire& wire, const Message&) { wire.reset(); });
  }
  SECTION("it stops within the head") {
    server.play(saying("HTTP/1.1 200", true));
  }
  SECTION("it stops within the body") {
    server.play(saying(replyText(200, "whole").substr(0, 78), true));
  }
  SECTION("it does not speak HTTP") {
    server.play(saying("SSH-2.0-server\r\n\r\n"));
  }
  const auto result = fetcher.post();
  REQUIRE(result.error);
  CHECK(result.error->maybeSent);
  CHECK(server.requests().size() == 2);
}

TEST_CASE("a refused connection is known to have sent nothing") {
  const std::string url = fmt::format("http://127.0.0.1:{}", unusedPort());
  const auto result = Fetcher(url).post();
  REQUIRE(result.error);
  CHECK_FALSE(result.error->maybeSent);
  CHECK_THROWS_WITH(net::fetch(parseUpstreamUrl(url), {}), hasText(url + ": Connection refused"));
}

TEST_CASE("a silent server times out, and its connection is closed") {
  ScriptedServer server([](Wire& wire, const Message&) { wire.awaitClose(); });
  const bool byIdleTime = GENERATE(true, false);
  Fetcher fetcher(server.url(), {.idleTimeout = byIdleTime ? 100ms : kPatience});
  const auto result = fetcher.post("{}", byIdleTime ? kPatience : 100ms);
  REQUIRE(result.error);
  CHECK(result.error->timedOut);
  CHECK(eventually([&] { return server.connections() == 1 && server.openConnections() == 0; }));
}

TEST_CASE("an answer that comes before the request is all sent is not lost") {
  net::Loop loop;
  net::HttpServer server(loop, {.maxBodyBytes = 1000}, {});
  const Address address = server.listen({"127.0.0.1", 0});
  const LoopThread thread(loop);
  Fetcher fetcher("http://" + formatAddress(address));
  for (int i = 0; i < 2; ++i)
    CHECK(fetcher.post(std::string(16 << 20, 'x')).response.status == 413);
}

TEST_CASE("TLS carries small and large bodies both ways") {
  const Certificate certificate;
  const TlsEcho echo(certificate);
  Fetcher fetcher(echo.url(GENERATE("localhost", "127.0.0.1")),
                  {.tls = net::TlsContext::client(certificate.file())});
  for (const std::size_t size : {1U, 16'384U, 70'000U, 9'000'000U, 5U}) {
    std::string body(size, 'a');
    for (std::size_t i = 0; i < size; i += 997) body[i] = static_cast<char>('a' + i % 26);
    CHECK((fetcher.post(body).response.body == body));
  }
}

TEST_CASE("a server that cannot be verified is sent nothing") {
  const Certificate certificate("DNS:elsewhere.test");
  const TlsEcho echo(certificate);
  const auto causeOf = [&](const char* host, net::ClientOptions options) {
    const auto result = Fetcher(echo.url(host), std::move(options)).post();
    REQUIRE(result.error);
    CHECK_FALSE(result.error->maybeSent);
    return result.error->cause;
  };
  const auto trusting = net::TlsContext::client(certificate.file());
  CHECK_THAT(causeOf("localhost", {}), hasText("self-signed"));
  CHECK_THAT(causeOf("localhost", {.tls = trusting}), hasText("hostname mismatch"));
  CHECK_THAT(causeOf("127.0.0.1", {.tls = trusting}), hasText("IP address mismatch"));
}

TEST_CASE("TLS files that cannot be used are named") {
  const Certificate one;
  const Certificate other;
  CHECK_THROWS_WITH(net::TlsContext::server("missing.pem", one.keyFile()),
                    hasText("missing.pem: No such file"));
  CHECK_THROWS_WITH(net::TlsContext::server(one.file(), other.keyFile()), hasText("mismatch"));
  CHECK_THROWS_WITH(net::TlsContext::client("missing.pem"), hasText("missing.pem"));
}

}  // namespace sluice::test
