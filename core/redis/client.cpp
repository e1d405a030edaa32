#include "redis/client.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include "base/number.hpp"

namespace sluice::redis {
namespace {

/// After a planned failover the old master takes writes for seconds more, so no error would tell.
constexpr Duration kAskSentinelsEvery = 250ms;
constexpr Duration kSentinelPatience = 500ms;
constexpr Duration kListClusterEvery = 5s;

/// Enough for a reconnect, two redirects and a script's loading, with a few dead nodes before.
constexpr int kMaxAttempts = 8;

std::uint16_t portIn(std::string_view text) {
  return parseNumber<std::uint16_t>(text).value_or(0);
}

/// From "MOVED 3999 10.0.0.2:6381". With no host it means the same one.
Address redirectedTo(std::string_view error, const Address& from) {
  const std::string_view node = error.substr(error.rfind(' ') + 1);
  const std::string_view host = node.substr(0, node.rfind(':'));
  return {host.empty() ? from.host : std::string(host), portIn(node.substr(node.rfind(':') + 1))};
}

}  // namespace

Script::Script(std::string_view source) : text(source) {
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  sha1 = fmt::format("{:02x}", fmt::join(digest, ""));
}

struct Client::Errand {
  const Call* call;
  Time deadline;
  OnReply onReply;
  int attempts = 1;
  bool withText = false;
  std::optional<Address> detour;  ///< while the key's slot is on its way there
};

Client::Client(net::Loop& loop, Target target)
    : loop_(loop), target_(std::move(target)), watch_(loop, [this] { watchLayout(); }) {
  if (target_.layout != Target::Layout::Sentinel) home_ = target_.nodes.front();
  if (target_.layout != Target::Layout::Single) watch_.ringBy(loop_.now() + kAskSentinelsEvery);
}

void Client::run(const Call& call, Time deadline, OnReply onReply) {
  const Errand errand{&call, deadline, std::move(onReply)};
  if (home_) return attempt(errand);
  askSentinels(target_.nodes.size(), deadline, [this, errand](Reply reply) {
    if (!reply.ok()) return errand.onReply(std::move(reply));
    attempt(errand);
  });
}

void Client::attempt(const Errand& errand) {
  const Call& call = *errand.call;
  const Address address = errand.detour.value_or(home_.value_or(Address()));
  Connection& connection = connectionTo(address);
  if (errand.detour) connection.send({"ASKING"}, errand.deadline, [](const Reply&) {});

  Words command{"EVALSHA", call.script->sha1, "1", call.key};
  if (errand.withText) command = {"EVAL", call.script->text, "1", call.key};
  command.insert(command.end(), call.arguments.begin(), call.arguments.end());
  connection.send(command, errand.deadline, [this, errand, address](Reply reply) {
    onAnswer(errand, address, std::move(reply));
  });
}

void Client::onAnswer(Errand errand, const Address& from, Reply reply) {
  const auto says = [&](std::string_view word) {
    return reply.kind == Reply::Kind::Error && reply.text.starts_with(word);
  };
  bool worthRetrying = true;
  if (says("NOSCRIPT")) {
    errand.withText = true;
  } else if (says("MOVED ")) {
    home_ = redirectedTo(reply.text, from);
    errand.detour.reset();
  } else if (says("ASK ")) {
    errand.detour = redirectedTo(reply.text, from);
  } else if (reply.kind == Reply::Kind::Lost) {
    errand.detour.reset();
    if (target_.layout == Target::Layout::Cluster) {
      home_ = target_.nodes[nextNode_++ % target_.nodes.size()];
    } else {
      // One more try is for a connection that had gone stale.
      worthRetrying = errand.attempts <= 2;
    }
  } else {
    worthRetrying = false;
    if (says("NOPERM")) reply.kind = Reply::Kind::Rejected;
    // The name may stand for another server by now.
    if (says("READONLY")) connectionTo(from).drop({Reply::Kind::Lost, reply.text});
  }
  if (worthRetrying && errand.attempts++ < kMaxAttempts && loop_.now() < errand.deadline) {
    return attempt(errand);
  }
  // Redis adds where in the script it happened, which says nothing to an operator.
  if (!reply.ok()) reply.text.resize(std::min(reply.text.size(), reply.text.find(" script: ")));
  errand.onReply(std::move(reply));
}

void Client::askSentinels(std::size_t triesLeft, Time deadline, const OnReply& then) {
  const auto onReply = [=, this](Reply reply) {
    if (reply.ok() && reply.items.size() == 2) {
      home_ = {reply.items[0].text, portIn(reply.items[1].text)};
      return then({});
    }
    ++nextNode_;
    if (triesLeft > 1 && loop_.now() < deadline) return askSentinels(triesLeft - 1, deadline, then);
    if (reply.ok()) reply.text = fmt::format("it knows no master named {}", target_.master);
    if (reply.kind == Reply::Kind::Error) reply.text = "what answers there is not a sentinel";
    then({reply.kind == Reply::Kind::Lost ? reply.kind : Reply::Kind::Rejected,
          "asking a sentinel: " + reply.text});
  };
  connectionTo(target_.nodes[nextNode_ % target_.nodes.size()], true)
      .send({"SENTINEL", "get-master-addr-by-name", target_.master},
            std::min(deadline, loop_.now() + kSentinelPatience), onReply);
}

void Client::watchLayout() {
  if (target_.layout == Target::Layout::Sentinel) {
    return askSentinels(target_.nodes.size(), kNever,
                        [this](const Reply&) { watch_.ringBy(loop_.now() + kAskSentinelsEvery); });
  }
  // The nodes in the URL may be the ones that fail.
  const auto onSlots = [this](const Reply& slots) {
    for (const Reply& range : slots.items) {
      for (const Reply& node : range.items) {
        if (node.items.size() < 2 || node.items[0].text.empty()) continue;
        learnNode({node.items[0].text, static_cast<std::uint16_t>(node.items[1].integer)});
      }
    }
    watch_.ringBy(loop_.now() + kListClusterEvery);
  };
  connectionTo(home_.value_or(Address()))
      .send({"CLUSTER", "SLOTS"}, loop_.now() + kListClusterEvery, onSlots);
}

void Client::learnNode(const Address& node) {
  if (std::ranges::count(target_.nodes, node) == 0) target_.nodes.push_back(node);
}

Connection& Client::connectionTo(const Address& address, bool isSentinel) {
  const std::string name = formatAddress(address);
  if (const auto found = connections_.find(name); found != connections_.end()) return found->second;
  const Login login = isSentinel ? Login{.password = target_.sentinelPassword}
                                 : Login{target_.user, target_.password, target_.database};
  return connections_.try_emplace(name, loop_, address, target_.tls, login).first->second;
}

}  // namespace sluice::redis
