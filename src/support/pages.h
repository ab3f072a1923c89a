#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace pgsbayes {

// Asks Linux to back a large array, not yet written, with huge pages. Otherwise the faults on its
// small pages can take longer than filling it.
void prefer_huge_pages(void* data, std::size_t bytes);

// Starts each array on a cache line, so that no vector load spans two.
template <typename T>
struct AlignedAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  AlignedAllocator() = default;
  template <typename Other>
  explicit AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    void* const data = ::operator new(count * sizeof(T), kLine);
    prefer_huge_pages(data, count * sizeof(T));
    return static_cast<T*>(data);
  }
  void deallocate(T* data, std::size_t /*count*/) { ::operator delete(data, kLine); }
  bool operator==(const AlignedAllocator& /*other*/) const { return true; }
  bool operator!=(const AlignedAllocator& /*other*/) const { return false; }
};

template <typename T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

}  // namespace pgsbayes
