#pragma once

// Strings that keep their memory from one request to the next. A body or a block of headers is just
// too large for malloc's fast path.

#include <string>

namespace sluice::gateway {

/// An empty string with room for a usual body or block of headers.
std::string takeBuffer();

/// Leaves `buffer` empty and holding no memory. Any string may be given, on any thread.
void recycle(std::string& buffer);

}  // namespace sluice::gateway
