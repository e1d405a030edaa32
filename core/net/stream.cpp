#include "net/stream.hpp"

#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include "net/loop_core.hpp"
#include "net/tls_session.hpp"

namespace sluice::net {

using Tcp = asio::ip::tcp;

/// Waits for readiness and then reads, which is what lets all streams share one buffer.
class Stream::Socket : public boost::intrusive_ref_counter<Socket, boost::thread_unsafe_counter> {
public:
  explicit Socket(Stream& owner)
      : owner_(&owner), core_(owner.loop_.core()), socket_(core_.io), timer_(core_.io) {
    intrusive_ptr_add_ref(this);  // the owner's, until `detach`
  }

  void detach() {
    owner_ = nullptr;
    ErrorCode ignored;
    socket_.close(ignored);  // NOLINT(bugprone-unused-return-value)
    timer_.cancel();
    intrusive_ptr_release(this);
  }

  void connect(const Address& address, const std::optional<TlsContext>& tls) {
    const auto dial = std::make_shared<Dial>(Dial{Resolver(core_.io), address.host, tls});
    ErrorCode notAnIp;
    const auto ip = asio::ip::make_address(address.host, notAnIp);
    if (!notAnIp) {
      dial->endpoints.emplace_back(ip, address.port);
      return connectNext(dial);
    }
    dial->resolver.async_resolve(
        address.host, std::to_string(address.port), Resolver::numeric_service,
        guarded([this, dial](const ErrorCode& error, const Resolver::results_type& results) {
          if (error) return end(Closure::Kind::Failed, error.message());
          dial->endpoints.assign(results.begin(), results.end());
          connectNext(dial);
        }));
  }

  void adopt(int descriptor, const std::optional<TlsContext>& tls, const std::string& serverName) {
    ErrorCode error;
    // The protocol is only a label here: nothing asks this socket for an endpoint.
    if (socket_.assign(Tcp::v6(), descriptor, error)) ::close(descriptor);
    if (error || socket_.non_blocking(true, error) ||
        socket_.set_option(Tcp::no_delay(true), error)) {
      return later([this, error] { end(Closure::Kind::Failed, error.message()); });
    }
    if (tls) tls_ = std::make_unique<TlsSession>(*tls, descriptor, serverName);
    later([this] { handshake(); });
  }

  void write(std::initializer_list<std::string_view> parts) {
    if (writeFailed_) return;
    std::size_t total = 0;
    for (const std::string_view part : parts) total += part.size();

    if (!open_ || unsent() > 0 || total > core_.writeBuffer.size()) {
      const bool wasIdle = open_ && unsent() == 0;
      output_.reserve(output_.size() + total);
      for (const std::string_view part : parts) output_ += part;
      if (wasIdle) flush();
      return;
    }
    char* next = core_.writeBuffer.data();
    for (const std::string_view part : parts) next = std::copy(part.begin(), part.end(), next);
    const std::string_view rest = send({core_.writeBuffer.data(), total});
    if (rest.empty()) return;
    output_ = rest;
    awaitRoom();
  }

  std::size_t unsent() const { return output_.size() - outputSent_; }

  void setPaused(bool paused) {
    paused_ = paused;
    awaitInput();
  }

  void setDeadline(Time when) {
    deadline_ = when;
    if (when >= timerDue_) return;
    timerDue_ = when;
    timer_.expires_after(std::clamp<Duration>(when - realNow(), 0s, 24h));
    timer_.async_wait(guarded([this](const ErrorCode& error) {
      if (error) return;
      timerDue_ = kNever;
      if (realNow() >= deadline_) return end(Closure::Kind::TimedOut, "timed out");
      setDeadline(deadline_);
    }));
  }

  bool isQuiet() {
    ErrorCode error;
    char byte = 0;
    socket_.receive(asio::buffer(&byte, 1), Tcp::socket::message_peek, error);
    return error == asio::error::would_block;
  }

  void finish() {
    finishing_ = true;
    if (open_ && unsent() == 0) endOutput();
    setPaused(false);
  }

  void resetOnClose() {
    ErrorCode ignored;
    socket_.set_option(Tcp::socket::linger(true, 0), ignored);
  }

private:
  using Resolver = asio::ip::basic_resolver<Tcp, Executor>;
  using Status = IoResult::Status;

  struct Dial {
    Resolver resolver;
    std::string host;
    std::optional<TlsContext> tls;
    std::vector<Tcp::endpoint> endpoints;
    std::size_t tried = 0;
  };

  /// A completion handler that keeps this alive, and does nothing once the stream has let go.
  template <class Step>
  struct Guarded {
    boost::intrusive_ptr<Socket> socket;
    Step step;
    void operator()(const auto&... results) {
      if (socket->owner_) step(results...);
    }
  };

  template <class Step>
  Guarded<Step> guarded(Step step) {
    return {this, std::move(step)};
  }

  template <class Step>
  void later(Step step) {
    asio::post(core_.io, guarded(std::move(step)));
  }

  void connectNext(const std::shared_ptr<Dial>& dial) {
    const Tcp::endpoint& endpoint = dial->endpoints[dial->tried++];
    socket_.async_connect(endpoint, guarded([this, dial](const ErrorCode& error) {
                            // Registering it afresh drops the interest in writing, which would wake
                            // the loop each time a read is awaited.
                            if (!error) return adopt(socket_.release(), dial->tls, dial->host);
                            if (dial->tried == dial->endpoints.size())
                              return end(Closure::Kind::Failed, error.message());
                            socket_.close();
                            connectNext(dial);
                          }));
  }

  void handshake() {
    IoResult result = tls_ ? tls_->handshake() : IoResult{};
    if (result.status == Status::WantsRead || result.status == Status::WantsWrite) {
      const auto wait =
          result.status == Status::WantsRead ? Tcp::socket::wait_read : Tcp::socket::wait_write;
      return socket_.async_wait(wait, guarded([this](const ErrorCode&) { handshake(); }));
    }
    if (result.status != Status::Done) return end(std::move(result));
    open_ = true;
    const bool hadOutput = unsent() > 0;
    flush();
    awaitInput();
    owner_->handler_.onOpen();
    if (owner_ && hadOutput && unsent() == 0) owner_->handler_.onDrained();
  }

  void awaitInput() {
    if (!open_ || awaitingInput_ || !wantsInput()) return;
    awaitingInput_ = true;
    if (tls_ && !starved_ && tls_->hasInput()) return later([this] { read(); });
    socket_.async_wait(Tcp::socket::wait_read, guarded([this](const ErrorCode&) { read(); }));
  }

  /// After a failed write, what the peer said last is read first and the failure is met there.
  bool wantsInput() const { return !paused_ || writeFailed_; }

  void read() {
    if (wantsInput()) {
      IoResult result = tls_ ? tls_->read(core_.readBuffer) : readPlain();
      if (result.status == Status::Ended || result.status == Status::Failed) {
        return end(std::move(result));
      }
      starved_ = result.status != Status::Done;
      if (!starved_ && !finishing_) {
        owner_->handler_.onData({core_.readBuffer.data(), result.bytes});
      }
    }
    awaitingInput_ = false;
    if (owner_) awaitInput();
  }

  IoResult readPlain() {
    ErrorCode error;
    const std::size_t bytes = socket_.read_some(asio::buffer(core_.readBuffer), error);
    return plainResult(bytes, error, Status::WantsRead);
  }

  IoResult writePlain(std::string_view bytes) {
    ErrorCode error;
    const std::size_t sent = socket_.write_some(asio::buffer(bytes.data(), bytes.size()), error);
    return plainResult(sent, error, Status::WantsWrite);
  }

  static IoResult plainResult(std::size_t bytes, const ErrorCode& error, Status blocked) {
    if (!error) return {Status::Done, bytes};
    if (error == asio::error::would_block) return {blocked};
    if (error == asio::error::eof) return {Status::Ended};
    return {Status::Failed, 0, error.message()};
  }

  /// Returns what has to wait.
  std::string_view send(std::string_view bytes) {
    while (!bytes.empty()) {
      const IoResult result = tls_ ? tls_->write(bytes) : writePlain(bytes);
      if (result.status == Status::WantsWrite) break;
      if (result.status != Status::Done) {
        writeFailed_ = true;
        awaitInput();
        return {};
      }
      bytes.remove_prefix(result.bytes);
    }
    return bytes;
  }

  void flush() {
    outputSent_ = output_.size() - send(std::string_view(output_).substr(outputSent_)).size();
    if (unsent() > 0) {
      if (outputSent_ > unsent()) output_.erase(0, std::exchange(outputSent_, 0));
      return awaitRoom();
    }
    std::string().swap(output_);
    outputSent_ = 0;
    if (finishing_) endOutput();
  }

  void awaitRoom() {
    socket_.async_wait(Tcp::socket::wait_write, guarded([this](const ErrorCode&) {
                         const std::size_t before = unsent();
                         flush();
                         if (writeFailed_) return;
                         if (unsent() == 0) return owner_->handler_.onDrained();
                         if (unsent() < before) owner_->handler_.onProgress();
                       }));
  }

  void endOutput() {
    if (tls_) tls_->sayGoodbye();
    ErrorCode ignored;
    socket_.shutdown(Tcp::socket::shutdown_send, ignored);  // NOLINT(bugprone-unused-return-value)
  }

  /// An orderly close acknowledges all that the peer had received by then. A reset does not.
  bool closedBeforeOurBytes() {
    int unacknowledged = 0;
    return ::ioctl(socket_.native_handle(), SIOCOUTQ, &unacknowledged) == 0 && unacknowledged > 0;
  }

  void end(IoResult result) {
    if (result.status == Status::Ended)
      return end(Closure::Kind::Ended, "closed by the other side");
    end(Closure::Kind::Failed, std::move(result.cause));
  }

  void end(Closure::Kind kind, std::string cause) {
    const bool undelivered = !open_ || writeFailed_ || unsent() > 0 ||
                             (kind == Closure::Kind::Ended && closedBeforeOurBytes());
    Handler& handler = owner_->handler_;
    owner_->close();
    handler.onClose({kind, std::move(cause), undelivered});
  }

  Stream* owner_;
  Loop::Core& core_;
  asio::basic_stream_socket<Tcp, Executor> socket_;
  std::unique_ptr<TlsSession> tls_;
  Timer timer_;
  Time deadline_ = kNever;
  Time timerDue_ = kNever;  ///< never after `deadline_`
  std::string output_;
  std::size_t outputSent_ = 0;
  bool open_ = false;
  bool paused_ = false;
  bool awaitingInput_ = false;
  bool starved_ = false;  ///< the last read gave nothing, so what TLS holds is part of a record
  bool writeFailed_ = false;
  bool finishing_ = false;
};

void Stream::connect(const Address& address, const std::optional<TlsContext>& tls) {
  close();
  socket_ = new Socket(*this);
  socket_->connect(address, tls);
}

void Stream::adopt(int descriptor, const std::optional<TlsContext>& tls) {
  close();
  socket_ = new Socket(*this);
  socket_->adopt(descriptor, tls, {});
}

void Stream::write(std::initializer_list<std::string_view> parts) {
  if (socket_) socket_->write(parts);
}

std::size_t Stream::unsent() const {
  return socket_ ? socket_->unsent() : 0;
}

void Stream::pause() {
  if (socket_) socket_->setPaused(true);
}

void Stream::resume() {
  if (socket_) socket_->setPaused(false);
}

void Stream::setDeadline(Time when) {
  if (socket_) socket_->setDeadline(when);
}

bool Stream::isQuiet() const {
  return socket_ && socket_->isQuiet();
}

void Stream::finish() {
  if (socket_) socket_->finish();
}

void Stream::close() {
  if (socket_) std::exchange(socket_, nullptr)->detach();
}

void Stream::abort() {
  if (socket_) socket_->resetOnClose();
  close();
}

}  // namespace sluice::net
