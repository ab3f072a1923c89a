#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace pgsbayes {

// Rows start and end at multiples of this, so that vector code needs no remainder loop.
constexpr std::size_t kBandStep = 16;

// Correlations are stored as 16-bit integers, in units of 1 / kBandOne.
constexpr float kBandOne = 32767;

// Where each row of a symmetric, banded matrix lies. Row j holds columns first[j] to end[j] - 1.
// Both halves are stored, so that changing one effect touches one run of memory.
struct BandShape {
  std::vector<std::uint32_t> first, end;
  std::vector<std::size_t> offset;  // of each row, and then of the end

  // Rounds the bounds outwards to whole steps, and checks them.
  BandShape(std::vector<std::uint32_t> firsts, std::vector<std::uint32_t> ends);
  std::size_t size() const { return first.size(); }
  std::size_t padded_size() const { return (size() + kBandStep - 1) / kBandStep * kBandStep; }
};

// The correlations among one chromosome's variants. It does not own its values.
struct Band {
  BandShape shape;
  const std::int16_t* values;

  std::size_t size() const { return shape.size(); }
  const std::int16_t* row(std::size_t j) const { return values + shape.offset[j]; }
  float at(std::size_t j, std::size_t k) const {
    if (k < shape.first[j] || k >= shape.end[j]) return 0;
    return static_cast<float>(row(j)[k - shape.first[j]]) / kBandOne;
  }

  // out += factor * column j, where `out` has padded_size() entries.
  void add_column(std::size_t j, float factor, float* out) const;
  std::vector<float> times(const std::vector<double>& x) const;
};

inline std::int16_t to_band_value(float correlation) {
  const float scaled = correlation * kBandOne;
  const float bounded = scaled > kBandOne ? kBandOne : (scaled < -kBandOne ? -kBandOne : scaled);
  return static_cast<std::int16_t>(bounded + (bounded < 0 ? -0.5F : 0.5F));
}

}  // namespace pgsbayes
