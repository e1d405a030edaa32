#include "storage/state_directory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "base/chars.hpp"
#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/hash.hpp"
#include "policy/address.hpp"
#include "policy/keys.hpp"

namespace sluice::storage {
namespace {

namespace fs = std::filesystem;

fs::path stateHome() {
  fs::path state = environmentVariable("XDG_STATE_HOME");
  if (state.is_absolute()) return state;
  const fs::path home = environmentVariable("HOME");
  if (!home.empty()) return home / ".local/state";
  throw Error("neither XDG_STATE_HOME nor HOME is set; name a state directory with --state-dir");
}

/// The label is for people; the hash keeps two sources with one label apart.
fs::path directoryFor(std::string_view label, std::string_view identity) {
  return stateHome() / "sluice" /
         fmt::format("{}-{:012x}", label.substr(0, 60), stableHash(identity) >> 16);
}

fs::path made(fs::path path) {
  std::error_code error;
  if (fs::create_directories(path, error)) fs::permissions(path, fs::perms::owner_all, error);
  if (error) throw fileError("make the state directory", path, error.value());
  return path;
}

}  // namespace

fs::path defaultDirectoryForConfig(const fs::path& config) {
  // Links stay unresolved: deployment tools point one path at a new file for each version.
  return directoryFor(config.stem().string(), fs::absolute(config).lexically_normal().string());
}

fs::path defaultDirectoryForUpstream(std::string_view url) {
  const UpstreamUrl upstream = parseUpstreamUrl(url);
  return directoryFor(upstream.mock ? "mock" : upstream.address.host,
                      formatAddress(upstream.address) + upstream.prefix);
}

std::string makeAdminToken() {
  return makeSecret("sluice-admin-");
}

StateDirectory::StateDirectory(fs::path path)
    : path_(made(std::move(path))), folder_(path_, O_RDONLY | O_DIRECTORY) {
  if (flock(folder_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) throw fileError("lock", path_);
  throw Error(fmt::format(
      "the state directory {} is in use by another Sluice; stop that one, or name another "
      "directory with --state-dir",
      path_.string()));
}

std::string StateDirectory::adminToken() const {
  const fs::path file = path_ / kAdminTokenFile;
  if (fs::exists(file)) {
    std::string token(chars::trim(readFile(file)));
    if (!token.empty()) return token;
  }
  std::string token = makeAdminToken();
  replaceFile(file, token + "\n");
  return token;
}

}  // namespace sluice::storage
