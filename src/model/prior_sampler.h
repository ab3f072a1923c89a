#pragma once

#include <cstddef>
#include <random>

#include "model/chain.h"

namespace pgsbayes {

PriorState as_state(const JointPrior& prior);

// Draws one chain's prior, given its effects.
class PriorSampler {
 public:
  PriorSampler(const JointPrior& prior, std::seed_seq& seed);
  const PriorState& state() const { return state_; }

  // Returns the factor by which the effects must be multiplied. `haste` is 0 for a true draw.
  float update(const EffectCounts& counts, double haste);

  void add_to(JointPrior& total, double weight) const;

 private:
  void draw_shares(const EffectCounts& counts, double haste);
  void draw_alpha(const EffectCounts& counts);
  float draw_scale(const EffectCounts& counts);

  const JointPrior& prior_;
  std::mt19937_64 random_;
  PriorState state_;
  double scale_ = 1;
};

}  // namespace pgsbayes
