#pragma once

#include <cstddef>

namespace pgsbayes {

// Asks Linux to back a large array, not yet written, with huge pages. Otherwise the faults on its
// small pages can take longer than filling it.
void prefer_huge_pages(void* data, std::size_t bytes);

}  // namespace pgsbayes
