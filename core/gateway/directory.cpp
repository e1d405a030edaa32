#include "gateway/directory.hpp"

#include "policy/keys.hpp"

namespace sluice::gateway {

Directory::Directory(PolicyPtr policy) : policy_(std::move(policy)) {
  for (const auto& [name, tenant] : policy_->tenants) {
    if (tenant.anonymous) anonymous_ = &tenant;
    for (const auto& [keyName, key] : tenant.keys) byHash_[key.sha256] = {&tenant, keyName};
  }
}

std::variant<Caller, Rejection> Directory::identify(const net::Headers& headers) const {
  bool hasKey = false;
  bool onlyPlaceholders = true;
  // An SDK may put a placeholder in one header and the real key in another.
  for (const std::string_view key :
       {net::bearerToken(headers), headers.get("x-api-key"), headers.get("api-key")}) {
    if (key.empty()) continue;
    const std::string hash = sha256Hex(key);
    if (const auto found = byHash_.find(hash); found != byHash_.end()) return found->second;
    hasKey = true;
    if (hasSluiceShape(key) || policy_->revokedKeys.contains(hash)) onlyPlaceholders = false;
  }
  if (anonymous_ && onlyPlaceholders) return Caller{anonymous_};
  return Rejection{401,
                   hasKey ? "The API key is unknown to this gateway, or has been revoked."
                          : "No API key was sent. Put yours in the Authorization header, after "
                            "\"Bearer \", or in x-api-key.",
                   "invalid_api_key"};
}

}  // namespace sluice::gateway
