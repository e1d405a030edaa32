#pragma once

#include <csignal>

#include <sys/resource.h>

namespace sluice::test {

/// A full disk for this process: while this lives, no file can be written past its first byte.
class FileSizeCap {
public:
  FileSizeCap() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit capped{1, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &capped);
  }
  ~FileSizeCap() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }
  FileSizeCap(const FileSizeCap&) = delete;
  FileSizeCap& operator=(const FileSizeCap&) = delete;

private:
  void (*handler_)(int);
  rlimit before_{};
};

}  // namespace sluice::test
