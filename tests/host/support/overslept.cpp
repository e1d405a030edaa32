// Preloaded into a process, this makes it seem that the machine slept for two days, from the moment
// that the file named by OVERSLEPT exists.

#include <cstdlib>
#include <ctime>

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  const char* mark = std::getenv("OVERSLEPT");
  const bool countsSleep = clock == CLOCK_REALTIME || clock == CLOCK_BOOTTIME;
  if (countsSleep && mark && syscall(SYS_faccessat, AT_FDCWD, mark, F_OK) == 0)
    time->tv_sec += 172'800;
  return result;
}
