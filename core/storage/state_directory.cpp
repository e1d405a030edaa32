#include "storage/state_directory.hpp"

#include <cstdlib>

#include <boost/algorithm/string/trim.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "policy/address.hpp"
#include "policy/keys.hpp"

namespace sluice::storage {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failOn(std::string_view verb, const fs::path& path, int cause = errno) {
  throw Error(
      fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(cause)));
}

fs::path stateHome() {
  const char* state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state == '/') return state;
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home != 0) return fs::path(home) / ".local/state";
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
  if (error) failOn("make the state directory", path, error.value());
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

StateDirectory::Descriptor::Descriptor(const fs::path& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC, 0600)) {
  if (number_ < 0) failOn("open", path);
}

StateDirectory::Descriptor::~Descriptor() {
  close(number_);
}

StateDirectory::StateDirectory(fs::path path)
    : path_(made(std::move(path))), folder_(path_, O_RDONLY | O_DIRECTORY) {
  if (flock(folder_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) failOn("lock", path_);
  throw Error(fmt::format(
      "the state directory {} is in use by another Sluice; stop that one, or name another "
      "directory with --state-dir",
      path_.string()));
}

std::string StateDirectory::adminToken() const {
  const fs::path file = path_ / kAdminTokenFile;
  if (fs::exists(file)) {
    std::string token = boost::trim_copy(readFile(file));
    if (!token.empty()) return token;
  }
  // It takes its name only once it is whole, so a crash cannot leave a short token.
  std::string token = makeAdminToken();
  const std::string line = token + "\n";
  const fs::path draft = file.string() + ".new";
  const Descriptor out(draft, O_WRONLY | O_CREAT | O_TRUNC);
  if (write(out.get(), line.data(), line.size()) != std::ssize(line) || fsync(out.get()) != 0 ||
      std::rename(draft.c_str(), file.c_str()) != 0 || fsync(folder_.get()) != 0) {
    failOn("write", file);
  }
  return token;
}

}  // namespace sluice::storage
