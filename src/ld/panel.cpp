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

// Tasks take whole tiles, so that no two share a word.
template <typename Visit>
void for_each_tile(std::size_t tiles, const Workers& workers, const Visit& visit) {
  constexpr std::size_t kTaskTiles = 32;
  parallel_for(ceil_div(tiles, kTaskTiles), workers, [&](std::size_t task, std::size_t /*worker*/) {
    for (std::size_t t = task * kTaskTiles; t < std::min(tiles, (task + 1) * kTaskTiles); ++t)
      visit(t);
  });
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

// For each variant of a tile, the neighbour in the strongest LD with it.
Indexes Panel::best_guides(std::size_t row) const {
  constexpr std::size_t kGuideTiles = kBlock / kTileSide;  // to each side
  Indexes guides(kTileSide, static_cast<std::uint32_t>(row * kTileSide));
  std::array<float, kTileSide> best{};
  Tile r;
  for (std::size_t column = row - std::min(row, kGuideTiles);
       column < std::min(tiles(), row + kGuideTiles + 1); ++column) {
    tile(row, column, r);
    for (std::size_t at = 0; at < r.size(); ++at) {
      const std::size_t j = at / kTileSide, k = column * kTileSide + at % kTileSide;
      if (std::abs(r[at]) <= best[j] || k == row * kTileSide + j) continue;
      best[j] = std::abs(r[at]);
      guides[j] = static_cast<std::uint32_t>(k);
    }
  }
  return guides;
}

// The two planes of the missing calls, word by word, drawn in proportion to the calls of people who
// are alike at the `guide`. Steps of the golden ratio stand in for random numbers, so the result is
// always the same.
Panel::Bits Panel::draw_missing(std::size_t variant, std::size_t guide,
                                const std::vector<Bits>& missing) const {
  const auto kinds = [&](std::size_t w) -> std::array<std::uint64_t, 4> {
    const std::uint64_t unknown = missing[guide].empty() ? 0 : missing[guide][w];
    const auto by_call = people_by_call(guide, w);
    return {by_call[0] & ~unknown, by_call[1], by_call[2] & ~unknown, unknown};
  };
  std::array<std::array<double, 3>, 4> seen{};
  for (std::size_t w = 0; w < words_; ++w) {
    const auto own = people_by_call(variant, w);
    const auto theirs = kinds(w);
    for (std::size_t at = 0; at < 12; ++at)
      seen[at / 3][at % 3] += count(theirs[at / 3] & own[at % 3] & ~missing[variant][w]);
  }
  for (std::size_t call = 0; call < 3; ++call) {
    const double overall = seen[0][call] + seen[1][call] + seen[2][call] + seen[3][call];
    for (auto& odds : seen) odds[call] += overall * 1e-6;
  }

  Bits drawn(2 * words_);
  double phase = std::sqrt(2.0) * static_cast<double>(variant);
  for (std::size_t w = 0; w < words_; ++w) {
    const auto theirs = kinds(w);
    for (std::size_t kind = 0; kind < seen.size(); ++kind) {
      for_each_bit(theirs[kind] & missing[variant][w], [&](std::size_t bit) {
        const auto [zero, one, two] = seen[kind];
        phase += 0.6180339887498949;
        const double draw = (phase - std::floor(phase)) * (zero + one + two);
        if (draw < zero + two) drawn[2 * w] |= std::uint64_t{1} << bit;
        if (draw < zero) drawn[2 * w + 1] |= std::uint64_t{1} << bit;
      });
    }
  }
  return drawn;
}

void Panel::fill_missing(const std::vector<Bits>& missing, const Places& places,
                         const Workers& workers) {
  const auto end_of = [&](std::size_t row) { return std::min(size(), (row + 1) * kTileSide); };
  std::vector<Bits> drawn(size());
  for_each_tile(tiles(), workers, [&](std::size_t row) {
    Indexes guides;
    for (std::size_t j = row * kTileSide; j < end_of(row); ++j) {
      if (missing[j].empty()) continue;
      if (guides.empty()) guides = best_guides(row);
      drawn[j] = draw_missing(j, guides[j % kTileSide], missing);
    }
  });
  for_each_tile(tiles(), workers, [&](std::size_t row) {
    for (std::size_t j = row * kTileSide; j < end_of(row); ++j) {
      if (missing[j].empty()) continue;
      for (std::size_t w = 0; w < words_; ++w) {
        std::uint64_t& homozygous = words_of(j)[w].homozygous[j % kTileSide];
        std::uint64_t& zero = words_of(j)[w].zero[j % kTileSide];
        homozygous = (homozygous & ~missing[j][w]) | drawn[j][2 * w];
        zero = (zero & ~missing[j][w]) | drawn[j][2 * w + 1];
      }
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
