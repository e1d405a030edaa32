#pragma once

// HTTP messages as they are received. What is sent has its headers as ready lines of text.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::net {

/// Adds "name: value\r\n" to `lines`. Control characters in `value` become spaces.
void appendHeader(std::string& lines, std::string_view name, std::string_view value);

std::string_view reasonPhrase(int status);

struct Header {
  std::string_view name;  ///< in lower case
  std::string_view value;
};

class Headers {
public:
  void add(std::string_view name, std::string_view value);
  void clear();

  std::size_t size() const { return entries_.size(); }
  Header operator[](std::size_t index) const {
    const Entry& entry = entries_[index];
    const char* start = text_.data() + entry.offset;
    return {{start, entry.nameSize}, {start + entry.nameSize, entry.valueSize}};
  }

  /// The first value under `name`, which is in lower case.
  std::optional<std::string_view> find(std::string_view name) const;

  /// The same, or empty.
  std::string_view get(std::string_view name) const { return find(name).value_or(""); }

private:
  struct Entry {
    std::uint32_t offset, nameSize, valueSize;
  };

  std::string text_;
  std::vector<Entry> entries_;
};

/// Whether a header belongs to one connection or to its framing, and so is not passed on.
/// `connection` is the value of the message's Connection header, which may name more of them.
bool isHopByHop(std::string_view name, std::string_view connection);

/// The token of an `Authorization: Bearer` header, or empty.
std::string_view bearerToken(const Headers& headers);

struct HttpRequest {
  std::string method;
  std::string target;  ///< the path and the query, as they came
  Headers headers;
  std::string body;
  std::string_view peer;  ///< the client's IP address

  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }

  /// A parameter of the query, decoded.
  std::optional<std::string> parameter(std::string_view name) const;
};

struct HttpResponse {
  int status = 0;
  Headers headers;
  std::string body;
};

}  // namespace sluice::net
