#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "net/loop.hpp"
#include "net/tls.hpp"
#include "policy/address.hpp"

namespace sluice::net {

/// Why a stream ended.
struct Closure {
  enum class Kind : std::uint8_t { Ended, Failed, TimedOut };
  Kind kind = Kind::Ended;   ///< `Ended`: the peer closed it in order
  std::string cause;         ///< such as "Connection refused"
  bool undelivered = false;  ///< it is certain that the peer lacked some of what was written
};

/// Bytes both ways over TCP, plain or TLS. It holds no buffer while the peer keeps up.
class Stream {
public:
  /// Called only from the loop, never from inside a call to the stream. Each may close, reconnect
  /// or destroy the stream.
  class Handler {
  public:
    /// Connected, and past the TLS handshake.
    virtual void onOpen() {}
    /// `bytes` are in the loop's one read buffer, and last until this returns.
    virtual void onData(std::string_view bytes) = 0;
    /// Some of what had to wait has been sent, and more is left.
    virtual void onProgress() {}
    /// What had to wait has all been sent.
    virtual void onDrained() {}
    /// The stream is closed by now.
    virtual void onClose(const Closure& closure) = 0;

  protected:
    ~Handler() = default;
  };

  Stream(Loop& loop, Handler& handler) : loop_(loop), handler_(handler) {}
  ~Stream() { close(); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// Drops any earlier connection and its deadline, and tries each address of the host in turn.
  void connect(const Address& address, const std::optional<TlsContext>& tls = {});

  /// Takes over an accepted socket.
  void adopt(int descriptor, const std::optional<TlsContext>& tls = {});

  /// Sends the parts with one system call, and keeps what does not fit or comes before `onOpen`.
  /// A failure shows later, in `onClose`.
  void write(std::initializer_list<std::string_view> parts);
  void write(std::string_view bytes) { write({bytes}); }

  /// Bytes that wait for the peer to make room.
  std::size_t unsent() const;

  /// While paused nothing is read, so the peer's leaving is not noticed either.
  void pause();
  void resume();

  /// Closes the stream as `TimedOut` at `when`; kNever clears it. Putting it off costs nothing.
  void setDeadline(Time when);

  /// Whether it is open with nothing to read. This asks the kernel, which may be ahead of the loop.
  bool isQuiet() const;

  /// Sends what is unsent, ends this side, and discards input until the peer ends its own or the
  /// deadline comes: closing with input unread would make the peer lose our last words.
  void finish();

  /// At once, and with no call to the handler.
  void close();

  /// Like `close`, but the peer sees a reset, which it cannot take for a proper end.
  void abort();

private:
  class Socket;

  Loop& loop_;
  Handler& handler_;
  Socket* socket_ = nullptr;  ///< shared with its pending operations, by a count of its own
};

}  // namespace sluice::net
