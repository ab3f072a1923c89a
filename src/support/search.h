#pragma once

#include <algorithm>

namespace pgsbayes {

// As std::lower_bound(), and far quicker where the answer is at or just after `near`.
template <typename Iterator, typename Value>
Iterator lower_bound_near(Iterator begin, Iterator near, Iterator end, const Value& value) {
  constexpr int kSteps = 8;
  if (near != begin && !(near[-1] < value)) return std::lower_bound(begin, near, value);
  for (int step = 0; step < kSteps; ++step, ++near) {
    if (near == end || !(*near < value)) return near;
  }
  return std::lower_bound(near, end, value);
}

}  // namespace pgsbayes
