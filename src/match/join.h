#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace pgsbayes {

constexpr std::uint64_t kNoKey = std::numeric_limits<std::uint64_t>::max();

// Calls visit(a, b) for each pair of rows with equal keys, other than kNoKey. The key functions
// are called once a row, in order.
template <typename KeyA, typename KeyB, typename Visit>
void index_then_probe(std::size_t rows_a, KeyA& key_a, std::size_t rows_b, KeyB& key_b,
                      const Visit& visit) {
  constexpr std::uint32_t kEnd = std::numeric_limits<std::uint32_t>::max();
  // Nearly every look-up misses the cache, so those of a batch are started together.
  constexpr std::size_t kBatch = 64;
  int bits = 12;
  while ((std::size_t{1} << bits) < 2 * rows_a) ++bits;
  const auto bucket = [bits](std::uint64_t key) { return key * 0x9E3779B97F4A7C15 >> (64 - bits); };
  std::vector<std::uint32_t> first(std::size_t{1} << bits, kEnd), next(rows_a);
  std::vector<std::uint64_t> keys(rows_a);
  for (std::size_t a = 0; a < rows_a; ++a) keys[a] = key_a(a);
  for (std::size_t a = rows_a; a-- > 0;) {
    if (a >= kBatch) __builtin_prefetch(&first[bucket(keys[a - kBatch])]);
    if (keys[a] == kNoKey) continue;
    next[a] = first[bucket(keys[a])];
    first[bucket(keys[a])] = static_cast<std::uint32_t>(a);
  }
  std::array<std::uint64_t, kBatch> probes{};
  std::array<std::uint32_t, kBatch> heads{};
  for (std::size_t start = 0; start < rows_b; start += kBatch) {
    const std::size_t count = std::min(kBatch, rows_b - start);
    for (std::size_t k = 0; k < count; ++k) {
      probes[k] = key_b(start + k);
      __builtin_prefetch(&first[bucket(probes[k])]);
    }
    for (std::size_t k = 0; k < count; ++k) {
      heads[k] = probes[k] == kNoKey ? kEnd : first[bucket(probes[k])];
      const std::size_t head = heads[k] == kEnd ? 0 : heads[k];
      __builtin_prefetch(keys.data() + head);
      __builtin_prefetch(next.data() + head);
    }
    for (std::size_t k = 0; k < count; ++k) {
      for (std::uint32_t a = heads[k]; a != kEnd; a = next[a]) {
        if (keys[a] == probes[k]) visit(a, start + k);
      }
    }
  }
}

// As above, indexing the shorter table.
template <typename KeyA, typename KeyB, typename Visit>
void join(std::size_t rows_a, KeyA key_a, std::size_t rows_b, KeyB key_b, const Visit& visit) {
  if (rows_a < rows_b) return index_then_probe(rows_a, key_a, rows_b, key_b, visit);
  index_then_probe(rows_b, key_b, rows_a, key_a,
                   [&](std::size_t b, std::size_t a) { visit(a, b); });
}

}  // namespace pgsbayes
