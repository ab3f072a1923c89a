#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ancestry/call_matrix.h"
#include "support/pages.h"
#include "support/parallel.h"

namespace pgsbayes {

// Variants are stored, and correlated, this many at a time.
constexpr std::size_t kPanelLanes = 8;

// The genotypes of an LD panel, as two bit planes: homozygous or not, and if so for which allele.
// The product of two variants then takes two population counts for every 64 people.
class Panel {
 public:
  // Missing calls are drawn from the neighbour that predicts them best. Unlike a mean they keep
  // strong LD strong, and unlike pairwise deletion they keep the matrix positive semi-definite.
  // Correlations are of what remains after the orthonormal, centred `axes` are projected out.
  Panel(CallMatrix& calls, const Columns& axes, const Workers& workers);

  // An empty panel of the same people.
  Panel emptied() const;
  void push_back(const Panel& other, std::size_t variant);
  Panel subset(const std::vector<std::uint32_t>& variants) const;

  std::size_t size() const { return size_; }
  std::size_t people() const { return people_; }
  std::size_t tiles() const { return ceil_div(size_, kPanelLanes); }
  // The SD of a variant's dosage, within ancestries.
  float sd(std::size_t variant) const;
  // The correlation of a variant with one of the axes.
  float loading(std::size_t variant, std::size_t axis) const;
  std::size_t axes() const { return terms_ - 1; }

  // Writes the correlations of `other`'s variant with each variant in `count` tiles of this panel.
  // Lanes past the last variant, and variants that do not vary, get 0.
  void correlate(const Panel& other, std::size_t variant, std::size_t first_tile, std::size_t count,
                 float* out) const;

  // 64 people at the variants of one tile.
  struct alignas(64) Word {
    std::array<std::uint64_t, kPanelLanes> homozygous, zero;
  };

 private:
  Panel(std::size_t people, std::size_t axes)
      : people_(people), words_(ceil_div(people, 64)), terms_(axes + 1) {}
  void resize(std::size_t variants);
  void pack(const std::uint8_t* calls, std::size_t variant);
  void fill_missing(const CallMatrix& calls, const Columns& axes, const Workers& workers);

  Word* words_of(std::size_t variant) { return &bits_[variant / kPanelLanes * words_]; }
  const Word* words_of(std::size_t variant) const { return &bits_[variant / kPanelLanes * words_]; }
  std::size_t term_at(std::size_t variant, std::size_t term) const {
    return (variant / kPanelLanes * terms_ + term) * kPanelLanes + variant % kPanelLanes;
  }

  std::size_t people_, words_, terms_, size_ = 0;
  AlignedVector<Word> bits_;
  std::vector<float> loadings_;  // on the constant, then on each axis
  std::vector<float> scale_;     // 1 / the norm of what remains
};

}  // namespace pgsbayes
