#pragma once

#include <cstddef>
#include <future>
#include <utility>

#include "support/parallel.h"

namespace pgsbayes {

// Calls use(k, read(k)) for each k in order. `read` runs on the calling thread, so it may call R.
// Given a second thread, `use` runs there while the next is read.
template <typename Read, typename Use>
void read_ahead(std::size_t count, const Workers& workers, const Read& read, const Use& use) {
  std::future<void> using_last;  // its destructor waits, if an error leaves early
  for (std::size_t k = 0; k < count; ++k) {
    auto item = read(k);
    if (using_last.valid()) using_last.get();
    const std::launch policy = workers.threads > 1 ? std::launch::async : std::launch::deferred;
    using_last = std::async(policy, use, k, std::move(item));
    workers.poll(static_cast<double>(k) / static_cast<double>(count));
  }
  if (using_last.valid()) using_last.get();
}

}  // namespace pgsbayes
