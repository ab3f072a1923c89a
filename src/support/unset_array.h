#pragma once

#include <cstddef>
#include <memory>

#include "support/pages.h"

namespace pgsbayes {

// An aligned array of plain values, which is not written to until its owner fills it.
template <typename T>
std::shared_ptr<T> unset_array(std::size_t count) {
  return {AlignedAllocator<T>().allocate(count),
          [count](T* data) { AlignedAllocator<T>().deallocate(data, count); }};
}

}  // namespace pgsbayes
