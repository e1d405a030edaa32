#pragma once

// The commands that need no running gateway. Each throws an Error that names the cause.

#include "base/traffic.hpp"
#include "host/options.hpp"

namespace sluice::app {

void serve(const host::Options& options);
void check(const std::filesystem::path& file);

struct MockOptions {
  std::string listen = "127.0.0.1:8000";
  std::filesystem::path config;  ///< for its [mock] table
  bool instant = false;
};
void mock(const MockOptions& options);

void count(TokenizerKind tokenizer, const std::filesystem::path& file);

}  // namespace sluice::app
