#pragma once

#include <span>
#include <string>
#include <string_view>

#include "net/tls.hpp"

struct ssl_st;

namespace sluice::net {

/// What came of one step on a socket that does not block.
struct IoResult {
  enum class Status : std::uint8_t { Done, WantsRead, WantsWrite, Ended, Failed };
  Status status = Status::Done;
  std::size_t bytes = 0;
  std::string cause;  ///< if it failed
};

/// TLS straight over a socket. Asio's own TLS stream keeps four 17 kB buffers for each connection;
/// this way OpenSSL holds none between records.
class TlsSession {
public:
  /// The server's side if `serverName` is empty; otherwise the certificate must be for that name.
  TlsSession(const TlsContext& context, int descriptor, const std::string& serverName);

  IoResult handshake();
  IoResult read(std::span<char> buffer);

  /// After `WantsWrite`, the next call must begin with the same bytes.
  IoResult write(std::string_view bytes);

  /// Whether input has been taken from the socket that `read` has not given yet.
  bool hasInput() const;

  void sayGoodbye();

private:
  IoResult resultOf(int returned, std::size_t bytes);

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
};

}  // namespace sluice::net
