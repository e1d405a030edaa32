#pragma once

#include <deque>
#include <span>
#include <vector>

#include "net/stream.hpp"

struct redisReader;

namespace sluice::redis {

/// What a server answered, or why it did not.
struct Reply {
  enum class Kind : std::uint8_t {
    Value,
    Error,     ///< from the server
    Lost,      ///< the command may or may not have run
    Rejected,  ///< waiting will not help: the address, the credentials or a certificate is wrong
  };

  Kind kind = Kind::Value;
  std::string text;  ///< a string, or the cause
  std::int64_t integer = 0;
  std::vector<Reply> items;

  bool ok() const { return kind == Kind::Value; }
};

using Words = std::vector<std::string_view>;
using OnReply = std::function<void(Reply)>;

struct Login {
  std::string user;
  std::string password;
  std::string database;
};

/// Commands to one server, answered in order. It connects and logs in when there is one to send.
class Connection final : net::Stream::Handler {
public:
  Connection(net::Loop& loop, Address address, std::optional<net::TlsContext> tls, Login login);

  /// `onReply` is called once, never inside this call, unless the connection is destroyed first.
  void send(const Words& command, Time deadline, OnReply onReply);

  /// Whatever has not been answered gets `reply`.
  void drop(const Reply& reply);

private:
  struct Pending {
    Time deadline;
    OnReply onReply;
  };

  void open(Time deadline);
  void greet(const Words& command, Time deadline, const std::string& refusal);
  void watchDeadlines();
  void onData(std::string_view bytes) override;
  void onClose(const net::Closure& closure) override;

  Address address_;
  std::optional<net::TlsContext> tls_;
  Login login_;
  net::Stream stream_;
  std::shared_ptr<redisReader> reader_;  ///< null while closed
  std::deque<Pending> pending_;
  int greetings_ = 0;  ///< unanswered
  std::string held_;  ///< until then: a command must not run as another user or in another database
};

}  // namespace sluice::redis
