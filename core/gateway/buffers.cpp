#include "gateway/buffers.hpp"

#include <vector>

namespace sluice::gateway {
namespace {

constexpr std::size_t kBufferBytes = 1500;
constexpr std::size_t kMaxSpareBytes = 4096;
constexpr std::size_t kMaxSpares = 512;

thread_local std::vector<std::string> spareBuffers;

}  // namespace

std::string takeBuffer() {
  std::string buffer;
  if (spareBuffers.empty()) {
    buffer.reserve(kBufferBytes);
  } else {
    buffer = std::move(spareBuffers.back());
    spareBuffers.pop_back();
  }
  return buffer;
}

void recycle(std::string& buffer) {
  std::string spare;
  spare.swap(buffer);
  const bool suits = spare.capacity() >= kBufferBytes && spare.capacity() <= kMaxSpareBytes;
  if (!suits || spareBuffers.size() == kMaxSpares) return;
  spare.clear();
  spareBuffers.push_back(std::move(spare));
}

}  // namespace sluice::gateway
