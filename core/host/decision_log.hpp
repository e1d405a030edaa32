#pragma once

#include <cstdio>
#include <filesystem>
#include <mutex>

#include "net/worker.hpp"
#include "telemetry/record.hpp"

namespace sluice::host {

/// A JSON line for each request as it ends, written on a thread of its own. If the disk cannot keep
/// up, lines are dropped and counted; traffic never waits.
class DecisionLog {
public:
  static constexpr std::size_t kMostPending = 32'768;

  /// Appends to `file`. Throws an Error if it cannot be opened.
  explicit DecisionLog(std::filesystem::path file);

  /// Writes what is pending.
  ~DecisionLog();

  void add(const telemetry::Evidence& evidence);

  /// For after the file has been rotated away. Any thread may call it.
  void reopen();

private:
  /// Its places are reused, so that adding allocates nothing.
  struct Batch {
    std::vector<telemetry::Evidence> places;
    std::size_t used = 0;
    std::int64_t dropped = 0;
  };

  void open();
  void write();

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  bool failing_ = false;
  std::mutex mutex_;
  Batch pending_;
  Batch writing_;
  net::Worker writer_;
};

}  // namespace sluice::host
