#include "support/pages.h"

#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace pgsbayes {

void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (bytes < 2 * kHugePage || std::align(kHugePage, kHugePage, data, bytes) == nullptr) return;
  madvise(data, bytes - bytes % kHugePage, MADV_HUGEPAGE);  // only advice, so it may fail
#endif
}

}  // namespace pgsbayes
