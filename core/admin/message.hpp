#pragma once

// A call to the admin API, whatever carries it.

#include <array>
#include <cstdint>
#include <functional>
#include <string>

#include "base/names.hpp"

namespace sluice::admin {

enum class Role : std::uint8_t { Viewer, Admin };
constexpr std::array<std::string_view, 2> namesOf(Role) {
  return {"viewer", "admin"};
}

/// Over HTTP every reply to a known token has its role under this name.
inline constexpr std::string_view kRoleHeader = "x-sluice-role";

struct Request {
  std::string method = "GET";
  std::string target;   ///< the path and the query, percent-encoded
  std::string ifMatch;  ///< the If-Match header, if any
  std::string body;
};

struct Response {
  int status = 200;
  std::string contentType = "application/json";
  std::string etag;  ///< the ETag header, if any
  std::string body;
};

using Completion = std::function<void(Response)>;

}  // namespace sluice::admin
