#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace modenet {

inline constexpr std::size_t cacheLineBytes = 64;
template <typename T>
inline constexpr std::ptrdiff_t valuesPerCacheLine = cacheLineBytes / sizeof(T);

// Starts arrays on a cache line, so that vector loads do not straddle two and threads share none.
template <typename T>
struct CacheAlignedAllocator {
  using value_type = T;

  CacheAlignedAllocator() = default;
  template <typename U>
  CacheAlignedAllocator(const CacheAlignedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{cacheLineBytes}));
  }
  void deallocate(T* data, std::size_t /*count*/) { ::operator delete(data, std::align_val_t{cacheLineBytes}); }
  bool operator==(const CacheAlignedAllocator& /*other*/) const = default;
};

template <typename T>
using Buffer = std::vector<T, CacheAlignedAllocator<T>>;

}  // namespace modenet
