#pragma once

// Beast's parser, filling plain messages that are reused. For this folder's sources alone.

#include <limits>
#include <memory>
#include <type_traits>

#include <boost/beast/http/basic_parser.hpp>

#include "net/http.hpp"

namespace sluice::net {

namespace http = boost::beast::http;

/// Reads one message, from input that may be cut anywhere.
template <class Message>
class MessageParser final : public http::basic_parser<std::is_same_v<Message, HttpRequest>> {
public:
  using Fault = boost::beast::error_code;

  MessageParser(std::size_t maxHeaderBytes, std::uint64_t maxBodyBytes)
      : headerBytesLeft_(maxHeaderBytes) {
    this->header_limit(static_cast<std::uint32_t>(maxHeaderBytes));
    this->body_limit(maxBodyBytes);
  }

  /// Takes what it can from the front of `input`, but stops at the end of the head. Bytes of the
  /// body are appended to `message.body`. What is left has to be offered again, with more.
  Fault parse(std::string_view& input, Message& message) {
    message_ = &message;
    const bool inHead = !this->is_header_done();
    this->eager(!inHead);
    Fault fault;
    const std::size_t used =
        this->put(boost::asio::const_buffer(input.data(), input.size()), fault);
    input.remove_prefix(used);
    const bool starved = fault == http::error::need_more;
    // Beast's own limit starts again with each piece of a head, and leaves out chunk headers.
    if ((inHead ? used : 0) + (starved ? input.size() : 0) > headerBytesLeft_) {
      return http::error::header_limit;
    }
    if (inHead) headerBytesLeft_ -= used;
    return starved ? Fault() : fault;
  }

  bool isHttp11() const { return http11_; }

private:
  using Text = boost::beast::string_view;

  void on_request_impl(http::verb, Text method, Text target, int version, Fault&) override {
    if constexpr (std::is_same_v<Message, HttpRequest>) {
      message_->method.assign(method.data(), method.size());
      message_->target.assign(target.data(), target.size());
    }
    http11_ = version == 11;
  }

  void on_response_impl(int status, Text, int, Fault&) override {
    if constexpr (std::is_same_v<Message, HttpResponse>) message_->status = status;
  }

  void on_field_impl(http::field, Text name, Text value, Fault&) override {
    if (this->is_header_done()) return;  // a trailer must not pass for a header
    message_->headers.add({name.data(), name.size()}, {value.data(), value.size()});
  }

  /// An override in current releases of Beast. Older ones give trailers to `on_field_impl`.
  void on_trailer_field_impl(http::field, Text, Text, Fault&) {}

  std::size_t on_body_impl(Text body, Fault&) override {
    message_->body.append(body.data(), body.size());
    return body.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t, Text body, Fault& fault) override {
    return on_body_impl(body, fault);
  }

  void on_header_impl(Fault&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Fault&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Fault&) override {}
  void on_finish_impl(Fault&) override {}

  Message* message_ = nullptr;
  std::size_t headerBytesLeft_;
  bool http11_ = true;
};

/// One message's storage, lent to whichever connection is reading. Most messages come in one read,
/// so most connections own none and nothing is allocated.
template <class Message>
class SpareMessage {
public:
  std::unique_ptr<Message> take() {
    return spare_ ? std::move(spare_) : std::make_unique<Message>();
  }

  void giveBack(std::unique_ptr<Message> message) {
    constexpr std::size_t kMaxKeptBytes = std::size_t{512} << 10;
    if (message->body.capacity() > kMaxKeptBytes) return;
    message->headers.clear();
    message->body.clear();
    spare_ = std::move(message);
  }

private:
  std::unique_ptr<Message> spare_;
};

/// Input that has been read and not yet parsed.
class Backlog {
public:
  /// The backlog and then `bytes`, until the next call.
  std::string_view join(std::string_view bytes) {
    return bytes_.empty() ? bytes : bytes_.append(bytes);
  }

  /// `rest` is the end of what `join` gave.
  void keep(std::string_view rest) {
    if (rest.data() != bytes_.data()) std::string(rest).swap(bytes_);
  }

  std::size_t size() const { return bytes_.size(); }

private:
  std::string bytes_;
};

}  // namespace sluice::net
