#include "redis/support/relay.hpp"

namespace sluice::test {

class Relay::Side final : public net::Stream::Handler {
public:
  Side(net::Loop& loop, std::function<void(std::string_view)> onBytes, std::function<void()> onEnd)
      : stream(loop, *this), onBytes_(std::move(onBytes)), onEnd_(std::move(onEnd)) {}

  net::Stream stream;

private:
  void onData(std::string_view bytes) override { onBytes_(bytes); }
  void onClose(const net::Closure&) override { onEnd_(); }

  std::function<void(std::string_view)> onBytes_;
  std::function<void()> onEnd_;
};

struct Relay::Link {
  Link(Relay& owner, int descriptor)
      : relay(owner),
        client(relay.loop_, std::bind_front(&Link::onCommand, this), [this] { close(); }),
        server(relay.loop_, std::bind_front(&Link::onReply, this), [this] { close(); }) {
    client.stream.adopt(descriptor);
    server.stream.connect({"127.0.0.1", relay.to_});
  }

  bool passes() { return !(isDead = isDead || relay.isCut_); }

  void onCommand(std::string_view bytes) {
    carriesLedger = carriesLedger || bytes.find("}:ledger") != std::string_view::npos;
    if (passes()) server.stream.write(bytes);
  }

  void onReply(std::string_view bytes) {
    if (carriesLedger && bytes.starts_with('*') && relay.repliesToLose_ > 0) {
      --relay.repliesToLose_;
      return close();
    }
    if (passes()) client.stream.write(bytes);
  }

  void close() {
    client.stream.close();
    server.stream.close();
  }

  Relay& relay;
  Side client;
  Side server;
  bool carriesLedger = false;
  bool isDead = false;
};

Relay::Relay(std::uint16_t to)
    : to_(to),
      listener_(
          loop_, {"127.0.0.1", 0}, "",
          [this](int descriptor, const std::string&) { links_.emplace_back(*this, descriptor); }),
      thread_(loop_) {}

Relay::~Relay() = default;

std::string Relay::url() const {
  return "redis://" + formatAddress(listener_.address());
}

}  // namespace sluice::test
