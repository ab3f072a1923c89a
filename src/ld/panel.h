#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "genotypes/source.h"
#include "ld/correlations.h"
#include "support/pages.h"

namespace pgsbayes {

// The genotypes of an LD panel, as two bit planes: homozygous or not, and if so for which allele.
// The product of two variants then takes two population counts for every 64 people.
class Panel : public Correlations {
 public:
  // Correlations are of what remains after the `axes` are projected out, which are
  // orthonormal, centred columns with a row for each of the people.
  //
  // Missing calls are drawn from the neighbour that predicts them best. Unlike a mean they keep
  // strong LD strong, and unlike pairwise deletion they keep the matrix positive semi-definite.
  Panel(const GenotypeSource& source, const Indexes& people, const Indexes& variants,
        const std::vector<double>& axes, const Workers& workers);

  std::size_t size() const override { return size_; }
  void tile(std::size_t row, std::size_t column, Tile& out) const override;
  std::unique_ptr<Correlations> subset(const Indexes& variants) const override;
  void keep(const Indexes& variants) override;
  Restore save(const std::string& path) const override;

  // Of the calls that were not missing. A subset has none.
  const DosageMoments& moments(std::size_t variant) const { return moments_[variant]; }
  // The SD of a variant's dosage, within ancestries.
  float sd(std::size_t variant) const;
  std::size_t axes() const { return terms_ - 1; }
  // The correlation of a variant with one of the axes.
  float loading(std::size_t variant, std::size_t axis) const;

  // The products count in bytes, which more people would overflow.
  static constexpr std::size_t kMostPeople = std::size_t{31} * 4 * 64;

  // 64 people at the variants of one tile. `zero` is set only where `homozygous` is.
  struct alignas(64) Word {
    std::array<std::uint64_t, kTileSide> homozygous, zero;
  };

 private:
  using Bits = std::vector<std::uint64_t>;
  using Places = AlignedVector<float>;  // on the axes, person by person in the order of the bits

  Panel(std::size_t people, std::size_t axes, std::size_t variants);
  void take(const Panel& whole, const Indexes& variants);
  Bits pack(const std::uint8_t* calls, std::size_t variant);
  void project(std::size_t variant, const Places& places);
  std::uint64_t people_in(std::size_t word) const;
  std::array<std::uint64_t, 3> people_by_call(std::size_t variant, std::size_t word) const;
  std::size_t best_guide(std::size_t variant, std::size_t first, const std::vector<Tile>& near,
                         const std::vector<Bits>& missing) const;
  void draw_missing(std::size_t variant, std::size_t guide, const std::vector<Bits>& missing);
  void fill_missing(const std::vector<Bits>& missing, const Places& places, const Workers& workers);

  Word* words_of(std::size_t variant) const { return bits_.get() + variant / kTileSide * words_; }
  std::size_t term_at(std::size_t variant, std::size_t term) const {
    return (variant / kTileSide * terms_ + term) * kTileSide + variant % kTileSide;
  }

  std::size_t size_, people_, words_, terms_;
  std::vector<DosageMoments> moments_;
  std::shared_ptr<Word> bits_;
  std::vector<float> loadings_;  // on the constant, then on each axis
  std::vector<float> scale_;     // 1 / the norm of what remains
};

}  // namespace pgsbayes
