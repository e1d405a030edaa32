#pragma once

#include <variant>

#include <boost/unordered/unordered_flat_map.hpp>

#include "gateway/rejection.hpp"
#include "policy/policy.hpp"

namespace sluice::gateway {

/// It points into the directory's policy.
struct Caller {
  const Tenant* tenant = nullptr;
  std::string_view key;  ///< the key's name; empty for an anonymous caller

  bool isAnonymous() const { return key.empty(); }
};

/// Who holds which key, under one policy.
class Directory {
public:
  explicit Directory(PolicyPtr policy);

  std::variant<Caller, Rejection> identify(const net::Headers& headers) const;

  const PolicyPtr& policy() const { return policy_; }

private:
  PolicyPtr policy_;
  boost::unordered_flat_map<std::string_view, Caller> byHash_;
  const Tenant* anonymous_ = nullptr;
};

}  // namespace sluice::gateway
