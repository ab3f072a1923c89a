#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/evidence.h"
#include "model/learning.h"
#include "model/prior.h"
#include "model/random.h"

namespace pgsbayes {

// One chain's effects on one region, with its own random numbers.
struct Chain {
  Chain(const Region& region, Random random);

  Random random;
  bool started = false;
  std::vector<float> effects;                 // for each variant, one for each study
  std::vector<float> has_effect;              // 1 or 0, for each variant
  std::vector<std::vector<float>> residuals;  // z - Ru, for each study
};

// Totals, over sweeps, of expectations given the other effects.
struct Totals {
  Totals(std::size_t variants, std::size_t studies)
      : mean(variants * studies), moments(variants * studies), first_study(variants) {}

  std::vector<double> mean;
  // These are kept only by the sweeps that give a draw.
  struct Moments {
    double first, second;
  };
  struct Chances {
    float kappa, inclusion, positive;
  };
  std::vector<Moments> moments;
  std::vector<Chances> first_study;
};

// All that a sweep over a region reads.
struct Target {
  const Region& region;
  const std::vector<const Band*>& bands;
  const Prior& prior;
  const VariantPriors& variants;
  // The inverse correlation of the studies' errors, for each set of studies that have a variant.
  const std::vector<StudyMatrix>& error_precision;
};

// What a sweep adds to, if anything.
struct Record {
  Gradient* gradient = nullptr;
  Totals* totals = nullptr;
  bool details = false;
};

// Gives the strongest signals to their best variants, so that no chain starts in a poor mode.
void start(const Target& target, Chain& chain);

// Under one normal the `mean` solves a linear system, which these sweeps without noise approach.
void solve_mean(const Target& target, Chain& chain, std::vector<double>& mean, std::size_t sweeps);

// Draws each variant's effects in turn, given the others.
void sweep(const Target& target, Chain& chain, const Record& record);

}  // namespace pgsbayes
