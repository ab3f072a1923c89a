#pragma once

#include <cstdint>
#include <vector>

#include "ld/panel.h"
#include "ld/window.h"

namespace pgsbayes {

enum class Outcome : std::uint8_t { kKept = 1, kRare, kThinned };

struct Selection {
  std::vector<Outcome> outcomes;    // for each variant given
  std::vector<std::uint32_t> kept;  // the variants that stay
  Windows windows;                  // of those
};

// Cuts the panel down to the variants whose LD it can measure. If their typical window is then over
// `most_window`, rare ones go and the rest are thinned, which spares those that are `favoured`.
Selection select_variants(Panel& panel, const std::vector<DosageMoments>& moments,
                          const std::vector<bool>& favoured, double most_window,
                          const Workers& workers);

template <typename T>
std::vector<T> pick(const std::vector<T>& values, const std::vector<std::uint32_t>& rows) {
  std::vector<T> picked;
  picked.reserve(rows.size());
  for (const std::uint32_t row : rows) picked.push_back(values[row]);
  return picked;
}

}  // namespace pgsbayes
