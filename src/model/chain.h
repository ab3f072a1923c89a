#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "model/joint.h"

namespace pgsbayes {

// Steele, Lea and Flood's generator. The standard ones would take a quarter of a sweep's time.
class SplitMix {
 public:
  using result_type = std::uint64_t;
  explicit SplitMix(std::seed_seq& seed) : state_(std::mt19937_64(seed)()) {}
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() {
    result_type x = state_ += 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30U) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27U) * 0x94D049BB133111EB;
    return x ^ x >> 31U;
  }

 private:
  result_type state_;
};

// The current values of a chain's prior.
struct PriorState {
  std::array<float, kComponents> share{},
      variance{};  // the widest is last; unused ones have no share
  float alpha = 0;
};

// log(het) is binned, so that a new alpha costs a small table and not a power for each variant.
constexpr std::size_t kHetBins = 64;
constexpr double bin_log_het(std::size_t bin) { return (static_cast<double>(bin) - 48) / 8; }

// What the update of the prior needs to know of the effects.
struct EffectCounts {
  std::array<double, kComponents> members{};
  std::array<double, kHetBins> nonzero{}, squares{};  // of u over its prior SD at alpha = 0
  double uz = 0, uru = 0;                             // u'z and u'Ru, over the noise variance
  double explained = 0;                               // u'Ru
};

// One chain's effects on one segment, with its own random numbers.
class Chain {
 public:
  Chain(const Segment& segment, double panel_noise, std::seed_seq& seed);

  // Gives the strongest signals to their best variants, so that no chain starts in a poor mode.
  void start(const PriorState& prior);

  enum class Keep : std::uint8_t { kNothing, kMean, kEverything };
  // Draws each effect in turn, given the others.
  void sweep(const PriorState& prior, Keep keep);
  void rescale(float factor);
  // Under one normal the mean solves a linear system, which sweeps with no noise approach. This
  // replaces the mean totals by the solution times `sweeps`.
  void solve_mean(const PriorState& prior, std::size_t sweeps);
  EffectCounts count(const PriorState& prior) const;

  // Totals, over sweeps, of expectations given the other effects.
  struct Details {
    double mean, square;
    float kappa, inclusion, positive;
  };
  const std::vector<double>& mean_totals() const { return mean_totals_; }
  const std::vector<Details>& detail_totals() const { return detail_totals_; }
  float effect(std::size_t j) const { return effect_[j]; }

 private:
  friend struct Sweep;
  void set_effect(std::size_t j, float value);
  void measure_noise();
  void move_large_effects(const std::array<float, kHetBins>& by_bin, const PriorState& prior);
  float uniform() { return static_cast<float>(random_() >> 40U) * 0x1p-24F; }

  const Segment& segment_;
  double panel_noise_;
  float draw_width_ = 1;
  SplitMix random_;
  std::normal_distribution<float> normal_;
  std::vector<std::uint32_t> in_play_, nonzero_;
  std::vector<std::uint8_t> bin_, component_;
  std::vector<float> effect_, residual_;
  std::vector<float> trust_;  // 1 / the noise variance, for each step of the band
  std::vector<double> mean_totals_;
  std::vector<Details> detail_totals_;
};

}  // namespace pgsbayes
