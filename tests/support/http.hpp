#pragma once

// Both ends of HTTP over real loopback sockets, blocking and byte by byte under the test's control.
// It shares no code with core/net, so that each checks the other. Link sluice_test_http.

#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/time.hpp"

namespace sluice::test {

/// Long enough for a loaded machine under the sanitizers. Only a failing test waits it out.
inline constexpr Duration kPatience = 30s;

/// Polls until `condition` holds. Use as REQUIRE(eventually(...)).
[[nodiscard]] bool eventually(const std::function<bool()>& condition, Duration limit = kPatience);

/// A request or a reply.
struct Message {
  std::string startLine;
  std::multimap<std::string, std::string> headers;  ///< names in lower case
  std::string body;                                 ///< with its chunks joined
  bool whole = false;                               ///< it reached its proper end

  /// A reply's; 0 if none came.
  int status() const;
  bool has(const std::string& name) const { return headers.contains(name); }
  /// The first value, or empty.
  std::string header(const std::string& name) const;
};

/// "POST target HTTP/1.1" with Host, Content-Length and `headers`, which are whole lines.
std::string requestText(std::string_view method, std::string_view target,
                        std::string_view body = {}, std::string_view headers = {});
std::string replyText(int status, std::string_view body, std::string_view headers = {});
std::string chunkText(std::string_view bytes);

/// One end of a connection. A read that gets nothing within kPatience throws.
class Wire {
public:
  explicit Wire(std::uint16_t port, const std::string& ip = "127.0.0.1");
  static Wire adopt(int descriptor) { return Wire(descriptor); }
  Wire(Wire&& other) noexcept;
  ~Wire() { close(); }

  /// False if the other end has gone.
  bool send(std::string_view bytes) const;

  /// The next head, and then its body.
  Message read();
  Message readHead();
  void readBody(Message& message);

  /// The next chunk of a chunked body: empty for the last, and nothing if the connection ended.
  std::optional<std::string> readChunk();

  /// Whether there is something to read, or an end, within `wait`.
  bool stirs(Duration wait);

  /// Discards input until the other end closes.
  void awaitClose();

  void close();
  /// Closes with a reset.
  void reset();
  /// From any thread: makes reads and writes end.
  void interrupt();

private:
  explicit Wire(int descriptor) : descriptor_(descriptor) {}
  bool fill();
  std::optional<std::string> readLine();
  std::string take(std::size_t bytes);

  int descriptor_;
  std::mutex closing_;
  std::string input_;
};

/// One request on a connection of its own.
Message exchange(std::uint16_t port, std::string_view method, std::string_view target,
                 std::string_view body = {}, std::string_view headers = {});

/// A port on which, a moment ago, nothing listened.
std::uint16_t unusedPort();

/// A server that does with each request what the test says, with a thread for each connection.
class ScriptedServer {
public:
  /// The connection goes on to its next request unless the script closes it. Scripts run at the
  /// same time as each other and as the test, so they must not use Catch2's assertions.
  using Script = std::function<void(Wire& wire, const Message& request)>;

  explicit ScriptedServer(Script script = {});
  ~ScriptedServer();

  /// For the requests that come from now on.
  void play(Script script);

  std::uint16_t port() const { return port_; }
  std::string url() const;
  std::vector<Message> requests() const;
  std::size_t connections() const;  ///< accepted so far
  std::size_t openConnections() const { return open_; }

private:
  void accept();
  void serve(Wire& wire);

  int listener_;
  std::uint16_t port_;
  mutable std::mutex mutex_;
  Script script_;
  std::vector<Message> requests_;
  std::list<Wire> wires_;
  std::list<std::jthread> threads_;
  std::atomic<std::size_t> open_ = 0;
  std::jthread acceptor_;
};

}  // namespace sluice::test
