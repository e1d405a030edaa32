#pragma once

#include <string_view>

namespace sluice::host {

/// A line on standard error. It may block, so no thread that carries traffic calls it.
void logInfo(std::string_view message);
void logWarning(std::string_view message);

}  // namespace sluice::host
