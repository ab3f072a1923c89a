#pragma once

#include <cstddef>
#include <cstdint>

#include "score/dosage_product.h"
#include "support/cpu.h"

// The tiles in which a DosageProduct keeps its rows, and the kernels that fill and multiply them.
namespace pgsbayes::dosage_tiles {

// A tile of words stays in the first cache while every column passes over it. One more row keeps
// the rows of successive tiles out of the same sets of the cache.
constexpr std::size_t kPeople = 64, kDepth = 128, kTileWords = kPeople * (kDepth + 1);
constexpr std::size_t kColumns = 6;  // at a time

// These keep a pair of products within AVX2's 16 bits.
constexpr unsigned kBytesPerCopy = 64;
constexpr double kSlopeSteps = 127;

constexpr std::size_t kRowsAtOnce = 16;

// A row on its way into the tiles. `fill` is the cell of a missing genotype.
struct Entry {
  DosageRow row;
  double mean, fill;
};

void store_on(Simd path, bool in_bytes, const Entry* entries, std::size_t count, std::size_t people,
              std::uint32_t* words);

#ifdef PGSBAYES_X86
PGSBAYES_AVX2 void round_to_steps(const double* dosages, std::size_t people, Steps* steps);
#endif

// Each column's sums gain its constant, and its scale times its factors' product with the tiles.
struct Product {
  const std::uint32_t* tiles;
  const std::uint32_t* factors;  // by group of kColumns, word and column
  std::size_t people, depth, columns;
  double* const* sums;
  const double *scales, *constants;
};

void multiply_on(Simd path, bool in_bytes, const Product& product);

}  // namespace pgsbayes::dosage_tiles
