#pragma once

#include "policy/document.hpp"
#include "support/catch.hpp"
#include "support/daemon.hpp"

namespace sluice::test {

namespace calls = admin::calls;

/// A mock that answers at once, and one tenant that takes requests with no key.
inline const std::string kOpenGateway = R"(
[upstreams.main]
url = "mock"
[mock]
instant = true
[models.m]
price = { input = 1000, output = 1000 }
[tenants.acme]
anonymous = true
trust_user_id = true
)";

inline const std::string kThreeADay = "limits.daily = { requests = '3/day' }\n";

inline control::Command patchOf(const std::string& toml) {
  return {.action = control::Patch{Document(toml, "patch").tree()}};
}

/// How many of `count` requests, one after another, are answered.
inline int answeredOf(const Daemon& daemon, int count, std::string_view headers = {}) {
  int answered = 0;
  for (int i = 0; i < count; ++i) answered += daemon.complete(headers).status() == 200 ? 1 : 0;
  return answered;
}

}  // namespace sluice::test
