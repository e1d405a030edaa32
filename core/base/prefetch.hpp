#pragma once

// With many tenants or a long queue, a request's cost is mostly that of waiting for memory. Lines
// that are asked for together arrive together.

#include <cstddef>
#include <iterator>

namespace sluice {

inline void prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t kLine = 64;
  for (std::size_t at = 0; at < bytes; at += kLine) {
    __builtin_prefetch(static_cast<const char*>(start) + at, 1);
  }
}

template <class T>
void prefetch(const T* object) {
  prefetch(object, sizeof(T));
}

template <class Contiguous>
void prefetchEach(const Contiguous& items) {
  prefetch(std::data(items), std::size(items) * sizeof(*std::data(items)));
}

}  // namespace sluice
