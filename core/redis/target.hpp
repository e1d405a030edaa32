#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/tls.hpp"
#include "policy/settings.hpp"

namespace sluice::redis {

/// Where a deployment's store is, and how to get in.
struct Target {
  enum class Layout : std::uint8_t { Single, Sentinel, Cluster };

  Layout layout = Layout::Single;
  std::vector<Address> nodes;  ///< the server, the sentinels, or some of the cluster's nodes
  std::string master;          ///< its name with the sentinels
  std::string database;        ///< empty for the default
  std::string user;
  std::string password;
  std::string sentinelPassword;
  std::optional<net::TlsContext> tls;
  std::string deployment;
  std::string shown;  ///< the URL without its secrets

  /// The format's version comes first, and the braces keep a deployment on one cluster node.
  std::string key(std::string_view name) const;
};

/// Throws an Error that names the cause, and repeats nothing of the URL.
Target targetOf(const StoreSettings& settings);

}  // namespace sluice::redis
