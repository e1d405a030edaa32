#pragma once

#include <filesystem>
#include <memory>

struct ssl_ctx_st;

namespace sluice::net {

/// The certificates for one side of TLS 1.2 or later. Copies share them, on any thread.
class TlsContext {
public:
  /// From PEM files. Throws an Error that names the file and the cause.
  static TlsContext server(const std::filesystem::path& certificateChain,
                           const std::filesystem::path& privateKey);

  /// Verifies a server's chain and name: against `caFile`, or the system's roots if that is empty.
  static TlsContext client(const std::filesystem::path& caFile = {});

  /// Reads a server's files again, for the connections that come from now on. Throws an Error, and
  /// then keeps what it had.
  void renew() const;

  std::shared_ptr<ssl_ctx_st> native() const;

private:
  struct State;
  explicit TlsContext(State* state);

  std::shared_ptr<State> state_;
};

}  // namespace sluice::net
