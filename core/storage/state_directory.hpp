#pragma once

#include <filesystem>
#include <string>

#include "base/file.hpp"

namespace sluice::storage {

/// The folder under $XDG_STATE_HOME/sluice for a config file, or for an upstream's URL.
std::filesystem::path defaultDirectoryForConfig(const std::filesystem::path& config);
std::filesystem::path defaultDirectoryForUpstream(std::string_view url);

inline constexpr std::string_view kAdminTokenFile = "admin-token";

std::string makeAdminToken();

/// A folder that this process alone may use while the object lives. The system frees it on a crash.
class StateDirectory {
public:
  /// Makes it, for its owner only, if it is not there. Throws an Error.
  explicit StateDirectory(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }

  /// Made at the first call, in a file of mode 600.
  std::string adminToken() const;

private:
  std::filesystem::path path_;
  Descriptor folder_;
};

}  // namespace sluice::storage
