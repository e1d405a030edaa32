#pragma once

#include <functional>
#include <memory>
#include <string>

#include "net/loop.hpp"
#include "policy/address.hpp"

namespace sluice::net {

/// Lets the process open as many descriptors as it is allowed to ask for.
void raiseDescriptorLimit();

/// Accepts TCP connections.
class Listener {
public:
  /// Takes over `descriptor`. `peer` is the client's IP address.
  using Handler = std::function<void(int descriptor, std::string peer)>;

  /// While the process is out of descriptors, each new connection is sent `apology` and closed.
  /// Throws an Error that names the address and the cause.
  Listener(Loop& loop, const Address& address, std::string apology, Handler handler);
  ~Listener();

  /// With the real port, if port 0 was asked for.
  const Address& address() const { return address_; }

private:
  class Acceptor;

  std::shared_ptr<Acceptor> acceptor_;
  Address address_;
};

}  // namespace sluice::net
