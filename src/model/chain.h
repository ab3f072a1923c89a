#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/evidence.h"
#include "model/learning.h"
#include "model/overlap.h"
#include "model/prior.h"
#include "model/random.h"

namespace pgsbayes {

// Effects on one region, with what they leave of each study's z.
struct Effects {
  std::vector<float> values;                  // for each variant, one for each study
  std::vector<std::vector<float>> residuals;  // z - Ru, for each study

  // this = kept * this + added * other
  void mix(float kept, float added, const Effects& other);
};

// One chain on one region, with its own random numbers.
struct Chain {
  Chain(const Region& region, Random random);

  Random random;
  bool started = false;
  Effects effects;
  std::vector<float> has_effect;  // 1 or 0, for each variant
};

// Totals over sweeps: of the draws, and of expectations given the other effects.
struct Totals {
  explicit Totals(const Chain& chain);

  float sweeps = 0, detailed = 0;
  Effects drawn;
  std::vector<double> mean;
  // These are kept only by the `detailed` sweeps.
  struct Moments {
    double first, second;
  };
  struct Chances {
    float kappa, inclusion, positive;
  };
  std::vector<Moments> moments;
  std::vector<Chances> first_study;
  std::vector<float> covariance;  // for each variant, between its studies
};

// All that a sweep over a region reads.
struct Target {
  const Region& region;
  const std::vector<const Band*>& bands;
  const Prior& prior;
  const VariantPriors& variants;
  const StudyErrors& errors;
};

// It divides each chain's number of draws.
constexpr std::size_t kTurns = 25;

// What a sweep adds to, if anything.
struct Record {
  Gradient* gradient = nullptr;
  Totals* totals = nullptr;
  bool details = false;
  std::size_t turn = 0;  // each variant has one in kTurns
};

// The sweeps in which a chain forgets where it was.
constexpr std::size_t kBurnIn = 6;

// Burns a chain in, unless it has started.
void start(const Target& target, Chain& chain);

// The posterior mean. The average draw differs by chance from the average conditional mean, and
// that known noise has spread to the neighbours. This takes it out again, as a control variate
// (Dellaportas and Kontoyiannis 2012), by treating each conditional mean as linear in its residual.
Effects posterior_mean(const Target& target, const Chain& chain, const Totals& totals);

// Draws each variant's effects in turn, given the others.
void sweep(const Target& target, Chain& chain, Stretch stretch, const Record& record);

}  // namespace pgsbayes
