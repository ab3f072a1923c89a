#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ld/band.h"
#include "model/partners.h"

namespace pgsbayes {

// The screen judges a GWAS by its contrasts: each z less its prediction from its partners. Signal
// mostly cancels in these, so they show the errors. R/fit_errors.R estimates them.

// One GWAS on one block, before the screen.
struct Estimates {
  std::vector<float> z;      // 0 where there is none
  std::vector<float> doubt;  // how far each z is off in proportion to the signal, as a variance
  NullCovariance covariance;
};

// A sound contrast's variance is a weighted sum of these terms.
enum Term : std::uint8_t { kSampling, kUnshared, kPanel, kMisfit, kSignal, kLeak, kDoubt, kTerms };

struct ContrastTerms {
  float z, value, self;
  std::array<float, kTerms> terms;
};

// Of every `stride`th variant.
std::vector<ContrastTerms> sample_contrasts(const Band& band, const Estimates& estimates,
                                            std::size_t stride);

// A variant is sound, has its sign reversed, or is outlying.
using States = std::array<double, 3>;

// The posterior of the states, where `variance` is that of the contrast `value` if all is sound.
States infer_state(double z, double value, double self, double variance, const States& shares);

struct Errors {
  float scale, signal, leak, doubt;  // the weights of those terms
  States shares;
};

struct Screened {
  std::vector<bool> bad;
  std::vector<float> excess;    // the noise that its doubt adds to each z, given the signal nearby
  std::vector<float> signal;    // u'Ru of the effects around it, estimated by moments
  std::vector<float> ld_score;  // 0 where there is no z
  double total_signal = 0;
};

Screened screen(const Band& band, const Estimates& estimates, const Errors& errors);

}  // namespace pgsbayes
