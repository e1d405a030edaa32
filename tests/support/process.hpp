#pragma once

// Link sluice_test_http.

#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "support/files.hpp"

namespace sluice::test {

/// A child process, which is killed if it still runs when this is destroyed or the test dies.
class Process {
public:
  /// `command[0]` is looked for on the PATH. `environment` has "NAME=value" items to add.
  explicit Process(const std::vector<std::string>& command,
                   const std::vector<std::string>& environment = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t id() const { return id_; }
  void signal(int number);
  bool isRunning();

  /// Its exit status, or 128 plus the signal that ended it. Throws if it does not end.
  int wait();

  /// What it has written so far, to stdout and stderr together.
  std::string output() const;

  /// Waits for output that matches the regular expression, and gives its last group. Throws, with
  /// the output, if none comes.
  std::string await(const std::string& pattern);

private:
  TempDir folder_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace sluice::test
