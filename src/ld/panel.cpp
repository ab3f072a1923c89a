#include "ld/panel.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "genotypes/chosen_calls.h"
#include "support/error.h"
#include "support/mapped_file.h"
#include "support/unset_array.h"

namespace pgsbayes {
namespace {

// Axes are summed this many at a time.
constexpr std::size_t kAxisLanes = 4;
using AxisLanes = float __attribute__((vector_size(kAxisLanes * sizeof(float))));

// A word interleaves two runs of 32 people.
std::size_t bit_of(std::size_t person) {
  return person / 64 * 64 + person % 32 * 2 + person / 32 % 2;
}

double count(std::uint64_t bits) { return __builtin_popcountll(bits); }

template <typename Visit>
void for_each_bit(std::uint64_t bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<std::size_t>(__builtin_ctzll(bits)));
}

}  // namespace

Panel::Panel(std::size_t people, std::size_t axes, std::size_t variants)
    : size_(variants),
      people_(people),
      words_(ceil_div(people, 64)),
      terms_(axes + 1),
      bits_(unset_array<Word>(ceil_div(variants, kTileSide) * words_)),
      loadings_(ceil_div(variants, kTileSide) * terms_ * kTileSide),
      scale_(ceil_div(variants, kTileSide) * kTileSide) {
  if (people > kMostPeople) throw Error("An LD panel has too many people.");
  if (variants > 0) std::fill_n(words_of(variants - 1), words_, Word{});
}

Panel::Panel(const GenotypeSource& source, const Indexes& people, const Indexes& variants,
             const std::vector<double>& axes, const Workers& workers)
    : Panel(people.size(), axes.size() / people.size(), variants.size()) {
  moments_.resize(size_);
  Places places(ceil_div(terms_ - 1, kAxisLanes) * kAxisLanes * 64 * words_);
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const std::size_t axis = at / people_,
                      place = axis / kAxisLanes * 64 * words_ + bit_of(at % people_);
    places[place * kAxisLanes + axis % kAxisLanes] = static_cast<float>(axes[at]);
  }

  std::vector<Bits> missing(size_);
  read_chosen_calls(source, people, variants, workers, [&](std::size_t j, const auto* calls) {
    missing[j] = pack(calls, j);
    project(j, places);
  });
  fill_missing(missing, places, workers);
}

// Gives the people whose calls are missing, if any. They read as the commoner homozygote for now.
Panel::Bits Panel::pack(const std::uint8_t* calls, std::size_t variant) {
  constexpr std::uint64_t kEven = 0x5555555555555555;
  const DosageMoments& moments = moments_[variant] = call_moments(calls, people_);
  const bool mostly_zero = moments.sum < moments.called;
  Bits missing(moments.called < static_cast<double>(people_) ? words_ : 0);
  for (std::size_t w = 0; w < words_; ++w) {
    std::array<std::uint64_t, 2> half{};
    std::memcpy(half.data(), calls + 16 * w, sizeof half);
    const std::uint64_t low = (half[0] & kEven) | (half[1] & kEven) << 1;
    const std::uint64_t high = (half[0] >> 1 & kEven) | (half[1] & ~kEven);
    const std::uint64_t present = people_in(w);
    words_of(variant)[w].homozygous[variant % kTileSide] = (low | ~high) & present;
    words_of(variant)[w].zero[variant % kTileSide] = (mostly_zero ? low : low & high) & present;
    if (!missing.empty()) missing[w] = low & ~high & present;
  }
  return missing;
}

std::uint64_t Panel::people_in(std::size_t word) const {
  if (word + 1 < words_) return ~std::uint64_t{0};
  const auto even_bits = [&](std::size_t first) -> std::uint64_t {
    const std::size_t taken = std::min<std::size_t>(32, people_ - std::min(people_, first));
    return taken == 0 ? 0 : 0x5555555555555555U >> (64 - 2 * taken);
  };
  return even_bits(64 * word) | even_bits(64 * word + 32) << 1;
}

// By the copies that they have.
std::array<std::uint64_t, 3> Panel::people_by_call(std::size_t variant, std::size_t word) const {
  const std::uint64_t homozygous = words_of(variant)[word].homozygous[variant % kTileSide],
                      zero = words_of(variant)[word].zero[variant % kTileSide];
  return {zero, ~homozygous & people_in(word), homozygous & ~zero};
}

// Sets a variant's loadings and scale.
void Panel::project(std::size_t variant, const Places& places) {
  const auto people = static_cast<double>(people_);
  double sum = moments_[variant].sum - people;
  double squares = moments_[variant].sum_squares - 2 * moments_[variant].sum + people;
  if (moments_[variant].called < people) {
    sum = squares = 0;
    for (std::size_t w = 0; w < words_; ++w) {
      const auto by_call = people_by_call(variant, w);
      const double zeros = count(by_call[0]), twos = count(by_call[2]);
      sum += twos - zeros;
      squares += twos + zeros;
    }
  }
  loadings_[term_at(variant, 0)] = static_cast<float>(sum / std::sqrt(people));
  squares -= sum * sum / people;

  // The axes are centred, so only the carriers of the rarer allele need be visited.
  for (std::size_t first = 0; first < axes(); first += kAxisLanes) {
    const auto* place = reinterpret_cast<const AxisLanes*>(&places[first * 64 * words_]);
    AxisLanes total{};
    for (std::size_t w = 0; w < words_; ++w, place += 64) {
      const auto by_call = people_by_call(variant, w);
      AxisLanes once{}, twice{};
      for_each_bit(by_call[1], [&](std::size_t bit) { once += place[bit]; });
      for_each_bit(by_call[sum < 0 ? 2 : 0], [&](std::size_t bit) { twice += place[bit]; });
      total += once + 2 * twice;
    }
    for (std::size_t axis = first; axis < std::min(axes(), first + kAxisLanes); ++axis) {
      const float loading = sum < 0 ? total[axis - first] : -total[axis - first];
      loadings_[term_at(variant, axis + 1)] = loading;
      squares -= loading * loading;
    }
  }
  scale_[variant] = squares > 0.5 ? static_cast<float>(1 / std::sqrt(squares)) : 0;
}

// The neighbour that tells most about a variant's missing calls, of the `near` ones that start at
// `first`. Earlier ones are complete by now, but a later one may lack the same people.
std::size_t Panel::best_guide(std::size_t variant, std::size_t first, const std::vector<Tile>& near,
                              const std::vector<Bits>& missing) const {
  const double lacking = static_cast<double>(people_) - moments_[variant].called;
  std::size_t guide = variant;
  double best = 0;
  for (std::size_t at = 0; at < near.size() * kTileSide; ++at) {
    const std::size_t k = first + at;
    const double r = near[at / kTileSide][variant % kTileSide * kTileSide + at % kTileSide];
    if (r * r <= best || k == variant) continue;
    double told = lacking;
    for (std::size_t w = 0; k > variant && w < missing[k].size(); ++w)
      told -= count(missing[variant][w] & missing[k][w]);
    if (r * r * told / lacking <= best) continue;
    best = r * r * told / lacking;
    guide = k;
  }
  return guide;
}

// Draws in proportion to the calls of people who are alike at the `guide`. Steps of the golden
// ratio stand in for random numbers, so the result is always the same.
void Panel::draw_missing(std::size_t variant, std::size_t guide, const std::vector<Bits>& missing) {
  constexpr std::size_t kAnyone = 3;
  const auto unknown = [&](std::size_t w) {
    return missing[guide].empty() ? 0 : missing[guide][w];
  };
  std::array<std::array<double, 3>, 4> seen{};  // by the guide's call, and then by the variant's
  for (std::size_t w = 0; w < words_; ++w) {
    const auto own = people_by_call(variant, w), theirs = people_by_call(guide, w);
    for (std::size_t call = 0; call < 3; ++call) {
      const std::uint64_t called = own[call] & ~missing[variant][w];
      seen[kAnyone][call] += count(called);
      for (std::size_t kind = 0; kind < 3; ++kind)
        seen[kind][call] += count(called & theirs[kind] & ~unknown(w));
    }
  }
  double phase = std::sqrt(2.0) * static_cast<double>(variant);
  for (std::size_t w = 0; w < words_; ++w) {
    const auto theirs = people_by_call(guide, w);
    std::uint64_t& homozygous = words_of(variant)[w].homozygous[variant % kTileSide];
    std::uint64_t& zero = words_of(variant)[w].zero[variant % kTileSide];
    for_each_bit(missing[variant][w], [&](std::size_t bit) {
      const std::uint64_t person = std::uint64_t{1} << bit;
      const auto& alike = seen[(theirs[1] >> bit & 1U) + 2 * (theirs[2] >> bit & 1U)];
      const bool is_guided =
          (guide < variant || (unknown(w) & person) == 0) && alike[0] + alike[1] + alike[2] > 0;
      const auto [zeros, ones, twos] = is_guided ? alike : seen[kAnyone];
      phase += 0.6180339887498949;
      const double draw = (phase - std::floor(phase)) * (zeros + ones + twos);
      homozygous = (homozygous & ~person) | (draw < zeros + twos ? person : 0);
      zero = (zero & ~person) | (draw < zeros ? person : 0);
    });
  }
}

// Each task fills its tiles in order, and looks at no others.
void Panel::fill_missing(const std::vector<Bits>& missing, const Places& places,
                         const Workers& workers) {
  constexpr std::size_t kTaskTiles = 128, kGuideTiles = kBlock / kTileSide;  // to each side
  parallel_for(ceil_div(tiles(), kTaskTiles), workers, [&](std::size_t task, std::size_t) {
    const std::size_t top = task * kTaskTiles, bottom = std::min(tiles(), top + kTaskTiles);
    std::vector<Tile> near;
    for (std::size_t j = top * kTileSide, last = bottom; j < std::min(size(), bottom * kTileSide);
         ++j) {
      if (missing[j].empty()) continue;
      const std::size_t row = j / kTileSide, left = row - std::min(row - top, kGuideTiles);
      near.resize(std::min(bottom, row + kGuideTiles + 1) - left);
      // Within a tile, only its own variants have changed.
      for (std::size_t k = 0; k < near.size(); ++k) {
        if (row != last || left + k == row) tile(row, left + k, near[k]);
      }
      last = row;
      draw_missing(j, best_guide(j, left * kTileSide, near, missing), missing);
      project(j, places);
    }
  });
}

void Panel::take(const Panel& whole, const Indexes& variants) {
  for (std::size_t to = 0; to < variants.size(); ++to) {
    const std::size_t from = variants[to];
    const Word* in = whole.words_of(from);
    Word* out = words_of(to);
    for (std::size_t w = 0; w < words_; ++w) {
      out[w].homozygous[to % kTileSide] = in[w].homozygous[from % kTileSide];
      out[w].zero[to % kTileSide] = in[w].zero[from % kTileSide];
    }
    for (std::size_t term = 0; term < terms_; ++term)
      loadings_[term_at(to, term)] = whole.loadings_[term_at(from, term)];
    scale_[to] = whole.scale_[from];
  }
}

std::unique_ptr<Correlations> Panel::subset(const Indexes& variants) const {
  Panel part(people_, axes(), variants.size());
  part.take(*this, variants);
  return std::make_unique<Panel>(std::move(part));
}

void Panel::keep(const Indexes& variants) {
  take(*this, variants);
  size_ = variants.size();
  moments_.clear();
  scale_.resize(size_);
  scale_.resize(tiles() * kTileSide);
}

Correlations::Restore Panel::save(const std::string& path) const {
  const std::size_t bytes = tiles() * words_ * sizeof(Word);
  write_bytes(path, 0, bits_.get(), bytes);
  const auto rest = std::make_shared<Panel>(*this);
  rest->bits_.reset();
  rest->moments_ = std::vector<DosageMoments>();
  return [rest, path, bytes] {
    auto whole = std::make_unique<Panel>(*rest);
    whole->bits_ = std::static_pointer_cast<Word>(map_bytes(path, 0, bytes));
    return whole;
  };
}

float Panel::sd(std::size_t variant) const {
  return scale_[variant] == 0 ? 0 : 1 / (scale_[variant] * std::sqrt(static_cast<float>(people_)));
}

float Panel::loading(std::size_t variant, std::size_t axis) const {
  float squares = 1 / (scale_[variant] * scale_[variant]);
  for (std::size_t term = 1; term < terms_; ++term)
    squares += loadings_[term_at(variant, term)] * loadings_[term_at(variant, term)];
  return loadings_[term_at(variant, axis + 1)] / std::sqrt(squares);
}

}  // namespace pgsbayes
