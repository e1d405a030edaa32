#include "net/listener.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <fmt/format.h>
#include <sys/resource.h>

#include "base/error.hpp"
#include "net/ip.hpp"
#include "net/loop_core.hpp"

namespace sluice::net {

void raiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

class Listener::Acceptor : public std::enable_shared_from_this<Acceptor> {
public:
  Acceptor(Loop& loop, std::string apology, Handler handler)
      : loop_(loop),
        acceptor_(loop.core().io),
        spare_(loop.core().io),
        apology_(std::move(apology)),
        handler_(std::move(handler)) {}

  std::uint16_t open(const Address& address) {
    const Protocol::endpoint endpoint = resolve(address);
    acceptor_.open(endpoint.protocol());
    acceptor_.set_option(Protocol::acceptor::reuse_address(true));
    acceptor_.bind(endpoint);
    acceptor_.listen();
    acceptor_.non_blocking(true);
    spare_.open(Protocol::v4());
    await();
    return acceptor_.local_endpoint().port();
  }

private:
  using Protocol = asio::ip::tcp;

  static constexpr int kAcceptsInARow = 64;
  static constexpr Duration kBackOff = 50ms;

  /// Of a name's addresses, IPv4 is the one that every client can reach.
  Protocol::endpoint resolve(const Address& address) {
    asio::ip::basic_resolver<Protocol, Executor> resolver(loop_.core().io);
    const auto results = resolver.resolve(address.host, std::to_string(address.port),
                                          Protocol::resolver::numeric_service);
    for (const auto& result : results) {
      if (result.endpoint().address().is_v4()) return result.endpoint();
    }
    return results.begin()->endpoint();
  }

  void await() {
    acceptor_.async_wait(Protocol::acceptor::wait_read,
                         [weak = weak_from_this()](const ErrorCode&) {
                           if (const auto self = weak.lock()) self->acceptSome();
                         });
  }

  /// Not through Asio, which would tie the socket to this loop.
  int accept(Protocol::endpoint& peer) {
    auto size = static_cast<socklen_t>(peer.capacity());
    return ::accept4(acceptor_.native_handle(), peer.data(), &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
  }

  void acceptSome() {
    for (int i = 0; i < kAcceptsInARow; ++i) {
      Protocol::endpoint peer;
      if (const int descriptor = accept(peer); descriptor >= 0) {
        const asio::ip::address ip = peer.address();
        handler_(descriptor, ip.is_v4() ? ip.to_string() : formatIp(ip.to_v6().to_bytes()));
      } else if (errno == EAGAIN) {
        break;
      } else if (errno != ECONNABORTED && !shedOne()) {
        return loop_.after(kBackOff, [weak = weak_from_this()] {
          if (const auto self = weak.lock()) self->await();
        });
      }
    }
    await();
  }

  /// Gives up the spare descriptor for a moment, to turn one client away instead of leaving it to
  /// hang in the backlog.
  bool shedOne() {
    ErrorCode ignored;
    spare_.close(ignored);  // NOLINT(bugprone-unused-return-value)
    Protocol::endpoint peer;
    const int descriptor = accept(peer);
    if (descriptor >= 0) {
      auto& discarded = loop_.core().readBuffer;
      ::recv(descriptor, discarded.data(), discarded.size(), 0);
      ::send(descriptor, apology_.data(), apology_.size(), MSG_NOSIGNAL);
      ::close(descriptor);
    }
    spare_.open(Protocol::v4(), ignored);  // NOLINT(bugprone-unused-return-value)
    return descriptor >= 0;
  }

  Loop& loop_;
  asio::basic_socket_acceptor<Protocol, Executor> acceptor_;
  asio::basic_stream_socket<Protocol, Executor> spare_;
  std::string apology_;
  Handler handler_;
};

Listener::Listener(Loop& loop, const Address& address, std::string apology, Handler handler)
    : acceptor_(std::make_shared<Acceptor>(loop, std::move(apology), std::move(handler))),
      address_(address) {
  try {
    address_.port = acceptor_->open(address);
  } catch (const boost::system::system_error& error) {
    const bool taken = error.code() == asio::error::address_in_use;
    throw Error(
        fmt::format("cannot listen on {}: {}{}", formatAddress(address), error.code().message(),
                    taken ? " (stop the program that has the port, or choose another)" : ""));
  }
}

Listener::~Listener() = default;

}  // namespace sluice::net
