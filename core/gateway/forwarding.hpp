#pragma once

// Which headers cross the gateway, in each direction.

#include <optional>

#include "base/time.hpp"
#include "net/http.hpp"

namespace sluice::gateway {

/// The client's headers as lines for the upstream, but for its key, who it is and where it came
/// from, and those in `upstreamAuth`, which only the gateway may set. A metered body is labelled as
/// JSON whatever the client called it.
std::string upstreamHeaders(const net::Headers& headers, bool isMetered,
                            const std::vector<std::string>& upstreamAuth);

/// Adds the upstream's headers for the client, but for those that tell of its own quota and site.
void appendReplyHeaders(std::string& lines, const net::Headers& headers);

/// The wait in `retry-after-ms`, or else in `Retry-After` as seconds or a date.
std::optional<Duration> statedWait(const net::Headers& headers, Time now);

}  // namespace sluice::gateway
