#include "net/http_server.hpp"

#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/http.hpp"
#include "support/loop_thread.hpp"

namespace sluice::test {
namespace {

/// Echoes a request; under /later from a task, under /stream in pieces, and under /held never.
struct EchoServer {
  explicit EchoServer(net::ServerOptions options = {}, const std::string& ip = "127.0.0.1")
      : server(loop, std::move(options), std::bind_front(&EchoServer::serve, this)),
        port(server.listen({ip, 0}).port) {}

  void serve(const net::HttpRequest& request, const net::Responder& responder) {
    const std::string echo = fmt::format("{} {} {}", request.method, request.target, request.body);
    if (request.path() == "/throw") throw std::runtime_error("a broken handler");
    if (request.path() == "/peer") return responder.send(200, "", request.peer);
    if (request.path() == "/header") return responder.send(200, "", request.headers.get("x-note"));
    if (request.path() == "/query") return responder.send(200, "", request.parameter("q").value());
    if (request.path() == "/later") {
      return loop.after(2ms, [responder, echo] { responder.send(200, "", echo); });
    }
    if (request.path() == "/stream") {
      responder.start(200, "", "one ");
      responder.write("two ");
      return responder.end("three");
    }
    if (request.path() != "/held") return responder.send(200, "", echo);
    held = responder;
    responder.onLeave([this] { ++left; });
    responder.start(200, "");
  }

  Message answerTo(std::string_view bytes) const {
    Wire wire(port);
    wire.send(bytes);
    return wire.read();
  }

  net::Loop loop;
  net::Responder held;
  std::atomic<int> left = 0;
  net::HttpServer server;
  std::uint16_t port;
  LoopThread thread{loop};
};

constexpr std::string_view kChunkedRequest =
    "POST /c HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n"
    "5;note=1\r\nhello\r\n6\r\n world\r\n0\r\nX-Trailer: t\r\n\r\n";

}  // namespace

TEST_CASE("pipelined requests are answered in order, whether at once or later") {
  EchoServer echo;
  Wire wire(echo.port);
  std::string all;
  const auto targetOf = [](int i) { return i % 50 == 0 ? "/later" : "/now"; };
  const std::string padding(200, 'p');
  for (int i = 0; i < 600; ++i)
    all += requestText("POST", targetOf(i), padding + std::to_string(i));
  const std::jthread sender([&] { wire.send(all); });
  for (int i = 0; i < 600; ++i) {
    REQUIRE(wire.read().body == fmt::format("POST {} {}{}", targetOf(i), padding, i));
  }
}

TEST_CASE("a request reads the same wherever it is cut") {
  EchoServer echo;
  Wire wire(echo.port);
  const std::string empty =
      "POST /c HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n";
  const auto [text, body] = GENERATE_COPY(table<std::string, std::string>(
      {{std::string(kChunkedRequest), "hello world"},
       {empty, ""},
       {"\r\n" + requestText("POST", "/c", "hello world"), "hello world"}}));
  for (std::size_t cut = 1; cut < text.size(); ++cut) {
    wire.send(text.substr(0, cut));
    REQUIRE_FALSE(wire.stirs(1ms));
    wire.send(text.substr(cut));
    REQUIRE(wire.read().body == "POST /c " + body);
  }
}

TEST_CASE("a trailer does not pass for a header") {
  EchoServer echo;
  const Message reply = echo.answerTo(
      "POST /header HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n"
      "1\r\nx\r\n0\r\nX-Note: smuggled\r\n\r\n");
  CHECK(reply.status() == 200);
  CHECK(reply.body.empty());
  CHECK(exchange(echo.port, "GET", "/header", "", "X-NOTE: seen\r\n").body == "seen");
}

TEST_CASE("a query's parameters are decoded") {
  EchoServer echo;
  CHECK(exchange(echo.port, "GET", "/query?p=1&q=a%26b+c").body == "a&b c");
}

TEST_CASE("a client that expects 100 Continue gets it before it sends its body") {
  EchoServer echo;
  Wire wire(echo.port);
  wire.send("POST /e HTTP/1.1\r\nHost: a\r\nExpect: 100-Continue\r\nContent-Length: 2\r\n\r\n");
  REQUIRE(wire.read().status() == 100);
  wire.send("hi");
  CHECK(wire.read().body == "POST /e hi");
}

TEST_CASE("HTTP/1.0 gets no chunks, and keeps its connection only if it asks") {
  EchoServer echo;
  const Message streamed = echo.answerTo("GET /stream HTTP/1.0\r\n\r\n");
  CHECK_FALSE(streamed.has("transfer-encoding"));
  CHECK(streamed.body == "one two three");

  Wire wire(echo.port);
  wire.send("GET /a HTTP/1.0\r\nConnection: keep-alive\r\n\r\nGET /b HTTP/1.0\r\n\r\n");
  CHECK(wire.read().header("connection") == "keep-alive");
  CHECK(wire.read().header("connection") == "close");
  wire.awaitClose();
}

TEST_CASE("a reply to HEAD has no body") {
  EchoServer echo;
  Wire wire(echo.port);
  wire.send(requestText("HEAD", "/a") + requestText("HEAD", "/stream") + requestText("GET", "/b"));
  CHECK(wire.readHead().header("content-length") == "8");
  CHECK(wire.readHead().status() == 200);
  CHECK(wire.read().body == "GET /b ");
}

TEST_CASE("a request whose framing is in doubt gets 400 and is closed") {
  EchoServer echo;
  const std::string headers = GENERATE(
      "Host: a\r\nContent-Length: 5\r\nContent-Length: 6\r\n",
      "Host: a\r\nContent-Length: 5\r\nTransfer-Encoding: chunked\r\n",
      "Host: a\r\nTransfer-Encoding: chunked\r\nContent-Length: 5\r\n",
      "Host: a\r\nTransfer-Encoding: gzip\r\nContent-Length: 5\r\n",
      "Host: a\r\nTransfer-Encoding: gzip, chunked\r\n", "Host: a\r\nContent-Length: -5\r\n",
      "Host: a\r\nContent-Length : 5\r\n", "Host: a\r\nHost: b\r\n", "Accept: */*\r\n");
  CAPTURE(headers);
  const Message reply = echo.answerTo("POST / HTTP/1.1\r\n" + headers + "\r\n0\r\n\r\n");
  CHECK(reply.status() == 400);
  CHECK(reply.header("connection") == "close");
}

TEST_CASE("a request past a stated limit is refused before the rest of it is read") {
  EchoServer echo({.maxHeaderBytes = 1000, .maxBodyBytes = 2000});
  const std::string head = "POST / HTTP/1.1\r\nHost: a\r\n";
  const std::string chunked = head + "Transfer-Encoding: chunked\r\n\r\n";

  const Message stated =
      echo.answerTo(head + "Expect: 100-continue\r\nContent-Length: 2001\r\n\r\n");
  CHECK(stated.status() == 413);
  CHECK_THAT(stated.body, hasText("2,000 bytes"));
  CHECK(echo.answerTo(chunked + chunkText(std::string(1500, 'x')) + "1f5\r\n").status() == 413);
  CHECK(echo.answerTo(head + "X: " + std::string(1000, 'x')).status() == 431);
  CHECK(echo.answerTo(chunked + "1;" + std::string(1000, 'x')).status() == 431);
  CHECK(exchange(echo.port, "POST", "/", std::string(2000, 'x')).status() == 200);

  SECTION("even if its headers come a few at a time") {
    Wire wire(echo.port);
    wire.send(head);
    for (int i = 0; i < 30 && !wire.stirs(2ms); ++i)
      wire.send("X: " + std::string(90, 'x') + "\r\n");
    CHECK(wire.read().status() == 431);
  }
  SECTION("and a client that sends it all anyway still reads the refusal") {
    CHECK(exchange(echo.port, "POST", "/", std::string(8 << 20, 'x')).status() == 413);
  }
}

TEST_CASE("bodies that are still arriving are bounded together, but small ones pass") {
  EchoServer echo({.maxIncomingBytes = 100'000});
  const std::string large = requestText("POST", "/", std::string(300'000, 'x'));
  CHECK(echo.answerTo(large.substr(0, 200'000)).status() == 503);
  CHECK(exchange(echo.port, "POST", "/", std::string(90'000, 'x')).status() == 200);
}

TEST_CASE("connections past the limit get 503, until one closes") {
  EchoServer echo({.maxConnections = 1});
  Wire first(echo.port);
  const Message refusal = exchange(echo.port, "GET", "/");
  CHECK(refusal.status() == 503);
  CHECK(refusal.has("retry-after"));
  first.close();
  CHECK(eventually([&] { return exchange(echo.port, "GET", "/").status() == 200; }));
}

TEST_CASE("silent and trickling clients are dropped") {
  EchoServer echo({.requestTimeout = 300ms, .idleTimeout = 300ms});
  Wire wire(echo.port);
  SECTION("before a request") {}
  SECTION("after one") {
    wire.send(requestText("GET", "/"));
    wire.read();
  }
  SECTION("within one") {
    wire.send("GET / HTTP/1.1\r\nX: ");
    REQUIRE(eventually([&] { return !wire.send("x") || wire.stirs(20ms); }));
  }
  CHECK(wire.read().status() == 0);
}

TEST_CASE("a handler hears when its client leaves, or stops reading") {
  EchoServer echo({.sendTimeout = 100ms});
  Wire wire(echo.port);
  wire.send(requestText("GET", "/held"));
  wire.readHead();
  SECTION("it closes") {
    wire.close();
  }
  SECTION("it resets") {
    wire.reset();
  }
  SECTION("it stalls") {
    CHECK(echo.thread.run([&] {
      echo.held.write(std::string(32 << 20, 'x'));
      return echo.held.isCongested();
    }));
  }
  REQUIRE(eventually([&] { return echo.left == 1; }));
  CHECK_FALSE(echo.thread.run([&] { return echo.held.isOpen(); }));
}

TEST_CASE("an aborted reply arrives as far as it went, and has no proper end") {
  EchoServer echo;
  Wire wire(echo.port);
  wire.send(requestText("GET", "/held"));
  Message reply = wire.readHead();
  echo.thread.run([&] {
    echo.held.write("part");
    echo.held.abort();
  });
  wire.readBody(reply);
  CHECK(reply.body == "part");
  CHECK_FALSE(reply.whole);
}

TEST_CASE("a responder cannot answer its connection's next request") {
  EchoServer echo;
  Wire wire(echo.port);
  wire.send(requestText("GET", "/held"));
  Message reply = wire.readHead();
  echo.thread.run([&] {
    echo.held.end("once");
    echo.held.send(500, "", "twice");
  });
  wire.readBody(reply);
  wire.send(requestText("GET", "/next"));
  CHECK(wire.read().body == "GET /next ");
}

TEST_CASE("a handler that throws gives 500, and the server goes on") {
  EchoServer echo;
  CHECK(exchange(echo.port, "GET", "/throw").status() == 500);
  CHECK(exchange(echo.port, "GET", "/").status() == 200);
}

TEST_CASE("a port in use is named") {
  EchoServer echo;
  net::Loop loop;
  net::HttpServer second(loop, {}, {});
  CHECK_THROWS_WITH(second.listen({"127.0.0.1", echo.port}),
                    hasText(fmt::format("127.0.0.1:{}: Address already in use", echo.port)));
}

TEST_CASE("IPv6 is served") {
  std::optional<EchoServer> echo;
  try {
    echo.emplace(net::ServerOptions{}, "::1");
  } catch (const std::runtime_error& error) {
    WARN("this machine has no IPv6 loopback: " << error.what());
    return;
  }
  Wire wire(echo->port, "::1");
  wire.send(requestText("GET", "/peer"));
  CHECK(wire.read().body == "::1");
}

}  // namespace sluice::test
