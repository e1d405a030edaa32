#include "redis/target.hpp"

#include <algorithm>

#include <boost/url/pct_string_view.hpp>
#include <fmt/format.h>

#include "base/environment.hpp"
#include "base/error.hpp"

namespace sluice::redis {
namespace {

constexpr int kKeyFormat = 1;

[[noreturn]] void rejectUrl(std::string_view cause) {
  throw Error(fmt::format("the store's URL {}", cause));
}

/// Takes from `text` what comes before the first `separator`, and that.
std::string_view cut(std::string_view& text, std::string_view separator) {
  const std::string_view before = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), before.size() + separator.size()));
  return before;
}

std::string unescaped(std::string_view text) {
  const auto escaped = boost::urls::make_pct_string_view(text);
  if (!escaped) rejectUrl("has a % that begins no escape; write it as %25");
  return escaped->decode();
}

/// True if it asks for TLS.
bool readScheme(std::string_view scheme, Target& target) {
  const std::string_view protocol = cut(scheme, "+");
  if (scheme == "sentinel") target.layout = Target::Layout::Sentinel;
  if (scheme == "cluster") target.layout = Target::Layout::Cluster;
  if ((protocol != "redis" && protocol != "rediss") ||
      (!scheme.empty() && target.layout == Target::Layout::Single)) {
    rejectUrl("must start with redis://, rediss://, redis+sentinel:// or redis+cluster://");
  }
  return protocol == "rediss";
}

/// As for redis-cli, one word alone is the password.
void readCredentials(std::string_view text, Target& target) {
  if (text.find(':') != std::string_view::npos) target.user = unescaped(cut(text, ":"));
  target.password = unescaped(text);
}

void readNodes(std::string_view text, Target& target) {
  const int usualPort = target.layout == Target::Layout::Sentinel ? 26379 : 6379;
  do {
    const std::string_view node = cut(text, ",");
    const bool hasPort = node.find(':') != std::string_view::npos && !node.ends_with(']');
    if (node.empty()) rejectUrl("names no host");
    try {
      target.nodes.push_back(
          parseAddress(hasPort ? std::string(node) : fmt::format("{}:{}", node, usualPort)));
    } catch (const Error&) {
      rejectUrl(
          "has a host or port that cannot be read; it looks like redis://:PASSWORD@HOST:6379");
    }
  } while (!text.empty());
  if (target.layout == Target::Layout::Single && target.nodes.size() > 1) {
    rejectUrl("names several hosts, which takes redis+sentinel:// or redis+cluster://");
  }
}

void readPath(std::string_view text, Target& target) {
  if (target.layout == Target::Layout::Sentinel) {
    target.master = unescaped(cut(text, "/"));
    if (target.master.empty()) rejectUrl("must end in the master's name, such as /mymaster");
  }
  if (!std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; })) {
    rejectUrl("may end only in a database's number, such as /2");
  }
  if (text != "0") target.database = text;
  if (target.layout == Target::Layout::Cluster && !target.database.empty()) {
    rejectUrl("names a database, and a cluster has only one");
  }
}

}  // namespace

std::string Target::key(std::string_view name) const {
  return fmt::format("sluice:{}:{{{}}}:{}", kKeyFormat, deployment, name);
}

Target targetOf(const StoreSettings& settings) {
  Target target{.deployment = settings.deployment};
  std::string_view options = settings.url;
  std::string_view rest = cut(options, "?sentinel_password=");
  target.sentinelPassword = unescaped(options);

  const std::string_view scheme = cut(rest, "://");
  if (readScheme(scheme, target)) target.tls = net::TlsContext::client(settings.caFile);
  if (const auto at = rest.rfind('@'); at != std::string_view::npos) {
    readCredentials(rest.substr(0, at), target);
    rest.remove_prefix(at + 1);
  }
  if (rest.find('?') != std::string_view::npos) rejectUrl("takes no option but sentinel_password");
  target.shown = fmt::format("{}://{}", scheme, rest);
  readNodes(cut(rest, "/"), target);
  readPath(rest, target);

  if (!settings.passwordEnv.empty()) {
    target.password = environmentVariable(settings.passwordEnv);
    if (target.password.empty()) {
      throw Error(
          fmt::format("{}, which holds the store's password, is not set", settings.passwordEnv));
    }
  }
  return target;
}

}  // namespace sluice::redis
