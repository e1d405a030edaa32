#include "admin/bodies.hpp"

#include <fmt/format.h>

#include "base/number.hpp"

namespace sluice::admin {

const std::string& successfulBody(const Response& response) {
  if (response.status == 200) return response.body;
  std::string message;
  try {
    message = fromJson<Failure>(response.body).error.message;
  } catch (const Error&) {
    message.clear();  // something other than a gateway answered
  }
  if (!message.empty()) throw Error(message);
  throw Error(
      fmt::format("the answer was HTTP {}, and not from Sluice's admin API", response.status));
}

std::string etagOf(std::int64_t revision) {
  return fmt::format("\"{}\"", revision);
}

std::optional<std::int64_t> revisionIn(std::string_view etag) {
  // A proxy that compresses replies makes their tags weak.
  if (etag.starts_with("W/")) etag.remove_prefix(2);
  if (etag.size() > 2 && etag.front() == '"' && etag.back() == '"') {
    etag = etag.substr(1, etag.size() - 2);
  }
  return parseNumber<std::int64_t>(etag);
}

}  // namespace sluice::admin
