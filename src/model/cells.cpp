#include "model/cells.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>

namespace pgsbayes {

Cells gather_cells(Numbers beta, Numbers se, Numbers het, std::size_t count, double threshold,
                   double width, double log_se_width) {
  Cells cells;
  std::unordered_map<std::uint64_t, std::size_t> index;
  const auto bin = [](double value, double step) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::floor(value / step)));
  };
  for (std::size_t j = 0; j < count; ++j) {
    const double z = std::min(std::abs(beta[j] / se[j]), 1e100);
    if (z < threshold) continue;
    const double log_se = std::log(se[j]), log_het = std::log(het[j]);
    // In the far tail only the ratio of two z values matters. The SE is binned per genotype SD,
    // where it is nearly constant.
    const std::uint64_t key = bin(z < 6 ? z : 6 + 6 * std::log(z / 6), width) * 0x9E3779B97F4A7C15 +
                              bin(log_se + log_het / 2, log_se_width) * 0xC2B2AE3D27D4EB4F +
                              bin(log_het, width);
    const std::size_t cell = index.try_emplace(key, index.size()).first->second;
    if (cell == cells.count.size()) {
      for (auto* column : {&cells.count, &cells.z2, &cells.log_se, &cells.log_het})
        column->push_back(0);
    }
    cells.count[cell] += 1;
    cells.z2[cell] += z * z;
    cells.log_se[cell] += log_se;
    cells.log_het[cell] += log_het;
  }
  for (auto* column : {&cells.z2, &cells.log_se, &cells.log_het}) {
    for (std::size_t cell = 0; cell < column->size(); ++cell) (*column)[cell] /= cells.count[cell];
  }
  return cells;
}

}  // namespace pgsbayes
