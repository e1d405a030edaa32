#pragma once

// 1,000 tenants, 100,000 users and 10,000 requests a second, over real sockets.

#include <random>

#include <fmt/format.h>

#include "net/http_client.hpp"
#include "net/worker.hpp"
#include "policy/keys.hpp"
#include "support/daemon.hpp"

namespace sluice::test {

inline constexpr unsigned kTenants = 1000;
inline constexpr unsigned kUsers = 100'000;
inline constexpr Duration kGap = 100us;
/// Short, since each request leaves a timer in this process until then.
inline constexpr Duration kDeadline = 1s;

/// The mock backend, answering at once.
struct InstantUpstream {
  Process process{{programPath("sluiced"), "mock", "--instant", "--listen", "127.0.0.1:0"}};
  std::string url = process.await(R"((http://\S+)\n)");
};

/// All of the file but its version.
inline std::string crowdedConfig(const std::string& upstream) {
  std::string toml = fmt::format(R"(upstreams.main.url = "{}"
    limits.gpu = {{ concurrency = 2000 }}
    [plans.all.limits]
    rpm = {{ requests = "6000/min" }}
    tpm = {{ tokens = "10M/min" }}
    user-rpm = {{ per = "user", requests = "30/min" }}
    user-tpm = {{ per = "user", tokens = "20k/min" }}
  )",
                                 upstream);
  for (unsigned i = 0; i < kTenants; ++i) {
    toml += fmt::format("[tenants.t{}]\nplan = 'all'\nkeys.web.sha256 = '{}'\n", i,
                        sha256Hex(fmt::format("key-{}", i)));
  }
  return toml;
}

/// Sends requests at a steady rate, as far as the machine keeps up.
class Crowd {
public:
  explicit Crowd(std::uint16_t port)
      : client_(worker_.loop(), parseUpstreamUrl(fmt::format("http://127.0.0.1:{}", port))) {
    worker_.loop().post([this] { send(); });
    worker_.start("crowd");
  }
  ~Crowd() { worker_.stop(); }

  std::int64_t answered() const { return answered_; }

private:
  void send() {
    const Time now = realNow();
    for (due_ = std::max(due_, now - 100ms); due_ < now && open_ < 200; due_ += kGap) {
      const auto user = random_() % kUsers;
      const auto body = fmt::format(
          R"({{"model":"m","user":"u{}","max_tokens":20,"messages":[{{"role":"user","content":"{}"}}]}})",
          user, prompt_);
      ++open_;
      client_.fetch(
          {"POST", "/v1/chat/completions", bearer(fmt::format("key-{}", user % kTenants)), body},
          kDeadline, [this](const net::FetchResult& result) {
            --open_;
            if (result.response.status == 200) ++answered_;
          });
    }
    worker_.loop().after(1ms, [this] { send(); });
  }

  net::Worker worker_;
  net::HttpClient client_;
  std::string prompt_ = [] {
    std::string text;
    for (int i = 0; i < 20; ++i) text += "When is the last day to apply for it? ";
    return text;
  }();
  std::minstd_rand random_{1};
  Time due_ = realNow();
  int open_ = 0;
  std::atomic<std::int64_t> answered_ = 0;
};

}  // namespace sluice::test
