#include "redis/connection.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

// Its older releases use a flexible array member, and C casts in inline functions.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
#include <hiredis/hiredis.h>
#pragma GCC diagnostic pop

namespace sluice::redis {
namespace {

std::string formatted(const Words& command) {
  std::vector<const char*> starts;
  std::vector<std::size_t> lengths;
  starts.reserve(command.size());
  lengths.reserve(command.size());
  for (const std::string_view word : command) {
    starts.push_back(word.empty() ? "" : word.data());
    lengths.push_back(word.size());
  }
  char* bytes = nullptr;
  const auto length = redisFormatCommandArgv(&bytes, static_cast<int>(starts.size()), starts.data(),
                                             lengths.data());
  if (length < 0) throw std::bad_alloc();
  const std::unique_ptr<char, decltype(&redisFreeCommand)> owner(bytes, redisFreeCommand);
  return {bytes, static_cast<std::size_t>(length)};
}

Reply replyOf(const redisReply& raw) {
  Reply reply{.integer = raw.integer};
  if (raw.type == REDIS_REPLY_ERROR) reply.kind = Reply::Kind::Error;
  if (raw.str != nullptr) reply.text.assign(raw.str, raw.len);
  for (const redisReply* item : std::span(raw.element, raw.elements)) {
    reply.items.push_back(replyOf(*item));
  }
  return reply;
}

}  // namespace

Connection::Connection(net::Loop& loop, Address address, std::optional<net::TlsContext> tls,
                       Login login)
    : address_(std::move(address)),
      tls_(std::move(tls)),
      login_(std::move(login)),
      stream_(loop, *this) {}

void Connection::send(const Words& command, Time deadline, OnReply onReply) {
  if (!reader_) open(deadline);
  pending_.push_back({deadline, std::move(onReply)});
  watchDeadlines();
  if (greetings_ > 0) {
    held_ += formatted(command);
  } else {
    stream_.write(formatted(command));
  }
}

void Connection::open(Time deadline) {
  reader_.reset(redisReaderCreate(), redisReaderFree);
  stream_.connect(address_, tls_);
  if (!login_.user.empty()) {
    greet({"AUTH", login_.user, login_.password}, deadline, "refused the user or the password");
  } else if (!login_.password.empty()) {
    greet({"AUTH", login_.password}, deadline, "refused the password");
  }
  if (!login_.database.empty()) {
    greet({"SELECT", login_.database}, deadline, "refused database " + login_.database);
  }
}

/// The server's own words are not passed on: some servers repeat the command in them.
void Connection::greet(const Words& command, Time deadline, const std::string& refusal) {
  ++greetings_;
  stream_.write(formatted(command));
  pending_.push_back({deadline, [this, refusal](const Reply& reply) {
                        if (reply.ok() && --greetings_ == 0) {
                          stream_.write(std::exchange(held_, {}));
                        } else if (reply.text.starts_with("ERR max number of clients")) {
                          drop({Reply::Kind::Lost, "it has too many clients"});
                        } else if (reply.kind == Reply::Kind::Error) {
                          drop({Reply::Kind::Rejected, "it " + refusal});
                        }
                      }});
}

void Connection::watchDeadlines() {
  Time earliest = kNever;
  for (const Pending& pending : pending_) earliest = std::min(earliest, pending.deadline);
  stream_.setDeadline(earliest);
}

void Connection::onData(std::string_view bytes) {
  const auto reader = reader_;
  redisReaderFeed(reader.get(), bytes.data(), bytes.size());
  while (reader == reader_) {
    void* raw = nullptr;
    if (redisReaderGetReply(reader.get(), &raw) != REDIS_OK) {
      return drop({Reply::Kind::Rejected, "what answers there is not Redis"});
    }
    if (raw == nullptr) return;
    const std::unique_ptr<void, decltype(&freeReplyObject)> owner(raw, freeReplyObject);
    Reply reply = replyOf(*static_cast<const redisReply*>(raw));
    if (pending_.empty()) return drop({});
    if (reply.kind == Reply::Kind::Error && reply.text.starts_with("NOAUTH")) {
      return drop({Reply::Kind::Rejected, "it wants a password, and none was given"});
    }
    const OnReply onReply = std::move(pending_.front().onReply);
    pending_.pop_front();
    watchDeadlines();
    onReply(std::move(reply));
  }
}

void Connection::onClose(const net::Closure& closure) {
  if (closure.kind == net::Closure::Kind::TimedOut) {
    return drop({Reply::Kind::Lost, "it did not answer in time"});
  }
  const bool isCertificate = closure.cause.find("certificate") != std::string::npos;
  drop({isCertificate ? Reply::Kind::Rejected : Reply::Kind::Lost, closure.cause});
}

void Connection::drop(const Reply& reply) {
  stream_.close();
  reader_.reset();
  held_.clear();
  greetings_ = 0;
  for (const Pending& pending : std::exchange(pending_, {})) pending.onReply(reply);
}

}  // namespace sluice::redis
