#include "host/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

namespace sluice::host {

namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("sluice", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    made.set_pattern("%Y-%m-%dT%H:%M:%SZ %^%l%$ %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return instance;
}

}  // namespace

void logInfo(std::string_view message) {
  logger().log(spdlog::level::info, message);
}

void logWarning(std::string_view message) {
  logger().log(spdlog::level::warn, message);
}

}  // namespace sluice::host
