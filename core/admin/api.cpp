#include "admin/api.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "admin/routes.hpp"

namespace sluice::admin {

namespace {

struct Route {
  std::string_view method;
  std::string_view path;
  Role needs;
  std::string_view parameters;
  void (*serve)(const Services&, const Target&, const Exchange&) = nullptr;
  void (WhatIf::*ponder)(const Target&, const Exchange&) = nullptr;  ///< in place of `serve`
};

constexpr std::array<Route, 15> kRoutes = {{
    {"GET", "/v1/status", Role::Viewer, "", routes::status},
    {"GET", "/v1/tenants/*", Role::Viewer, "", routes::tenant},
    {"GET", "/v1/series", Role::Viewer, "range tenant", routes::series},
    {"GET", "/v1/decisions", Role::Viewer, "filter limit format", routes::decisions},
    {"GET", "/v1/usage", Role::Viewer, "by from to tenant per_model format", routes::usage},
    {"GET", "/metrics", Role::Viewer, "", routes::metrics},
    {"GET", "/v1/policy", Role::Viewer, "format", routes::policy},
    {"GET", "/v1/revisions", Role::Viewer, "limit up_to", routes::revisions},
    {"PUT", "/v1/policy", Role::Admin, "note actor keep_keys", routes::replacePolicy},
    {"PATCH", "/v1/policy", Role::Admin, "note actor", routes::patchPolicy},
    {"POST", "/v1/undo", Role::Admin, "note actor revision", routes::undo},
    {"POST", "/v1/tenants/*/keys/*", Role::Admin, "note actor priority", routes::makeKey},
    {"DELETE", "/v1/tenants/*/keys/*", Role::Admin, "note actor", routes::revokeKey},
    {"POST", "/v1/preview", Role::Viewer, "replace keep_keys window", nullptr, &WhatIf::preview},
    {"POST", "/v1/suggest", Role::Viewer, "limit tenant share window", nullptr, &WhatIf::suggest},
}};

}  // namespace

void Api::handle(Request request, Caller caller, Completion done) {
  const Exchange exchange(std::move(request), std::move(caller), std::move(done));
  exchange.then(services_.replyLoop, kBadRequest, [this, exchange] { route(exchange); });
}

void Api::route(const Exchange& exchange) {
  const Target target(exchange.request().target);
  std::vector<std::string_view> otherMethods;
  for (const Route& route : kRoutes) {
    if (!target.matches(route.path)) continue;
    if (route.method != exchange.request().method) {
      otherMethods.push_back(route.method);
      continue;
    }
    if (exchange.caller().role < route.needs) {
      return exchange.answer(
          failure(403, "this token may only read; a change needs the admin token"));
    }
    target.allowOnly(route.parameters);
    if (route.serve != nullptr) return route.serve(services_, target, exchange);
    return (whatIf_.*route.ponder)(target, exchange);
  }
  exchange.answer(otherMethods.empty() ? failure(kNotFound, "the admin API has no such path")
                                       : failure(405, fmt::format("this path takes {}",
                                                                  fmt::join(otherMethods, ", "))));
}

}  // namespace sluice::admin
