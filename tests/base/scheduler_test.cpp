#include "base/alarm.hpp"
#include "support/catch.hpp"

using namespace sluice;

TEST_CASE("virtual time runs tasks by their instant, then as they were set") {
  VirtualScheduler clock{Time(0s)};
  std::string order;
  clock.after(2s, [&] { order += 'c'; });
  clock.after(1s, [&] { order += 'a'; });
  clock.after(1s, [&] { order += 'b'; });
  clock.runFor(2s - 1us);
  CHECK(order == "ab");
  clock.runFor(1us);
  CHECK(order == "abc");
}

TEST_CASE("an alarm rings once, at its earliest deadline, and not when destroyed") {
  VirtualScheduler clock{Time(0s)};
  std::vector<Time> rings;
  {
    Alarm alarm(clock, [&] { rings.push_back(clock.now()); });
    for (const auto due : {3s, 1s, 2s}) alarm.ringBy(Time(due));
    clock.runFor(5s);
    alarm.ringBy(Time(6s));
  }
  clock.runFor(5s);
  CHECK(rings == std::vector{Time(1s)});
}
