#include "model/prior.h"

#include <cmath>

namespace pgsbayes {

Prior::Prior(const PriorForm& form, const std::vector<double>& parameters)
    : form(&form),
      odds(form.patterns.size()),
      factors(form.patterns.size()),
      alpha(static_cast<float>(parameters[form.alpha()])) {
  for (std::size_t p = 0; p < form.patterns.size(); ++p) {
    for (std::size_t k = 0; k < form.sizes.size(); ++k) {
      sizes[k] = form.sizes[k];
      total_odds += odds[p][k] = static_cast<float>(std::exp(parameters[form.intercept(p) + k]));
    }
    for (std::size_t s = 0; s < form.studies; ++s) {
      if ((form.patterns[p] >> s & 1U) == 0) continue;
      for (std::size_t t = 0; t <= s; ++t) {
        const double value = parameters[form.factor(s) + t];
        factors[p][s][t] = static_cast<float>(t == s ? std::exp(value) : value);
      }
    }
  }
  for (std::size_t a = 0; a < form.annotations.count; ++a) {
    per_byte.push_back(static_cast<float>(parameters[form.coefficients() + a]) *
                       form.annotations.step[a]);
    offset -= per_byte[a] * form.annotations.centre[a];
  }
}

namespace {

PGSBAYES_INLINE float log_odds(const Prior& prior, const std::uint8_t* bytes) {
  Floats sums{}, values, weights;
  std::size_t a = 0;
  for (; a + kLanes <= prior.per_byte.size(); a += kLanes) {
    widen(bytes + a, values);
    load(&prior.per_byte[a], weights);
    sums += values * weights;
  }
  float sum = prior.offset + total(sums);
  for (; a < prior.per_byte.size(); ++a) sum += prior.per_byte[a] * static_cast<float>(bytes[a]);
  return sum;
}

PGSBAYES_INLINE void evaluate(const Prior& prior, const Region& region, VariantPriors& out) {
  for (std::size_t j = 0; j < region.size(); j += kLanes) {
    Floats variance;
    load(&region.log_het[j], variance);
    variance *= prior.alpha;
    exponential(variance);
    store(variance, &out.variance[j]);
    if (prior.per_byte.empty()) continue;
    Floats odds{}, known{};
    for (std::size_t i = 0; i < kLanes; ++i) {
      const std::int32_t index = region.index[j + i];
      if (const std::uint8_t* bytes = index < 0 ? nullptr : prior.form->annotations.of(index)) {
        odds[i] = log_odds(prior, bytes);
        known[i] = 1;
      }
    }
    exponential(odds);
    odds *= known;
    store(odds, &out.odds[j]);
    out.known_odds += total(odds);
    out.known += total(known);
  }
}

PGSBAYES_AVX2 void evaluate_avx2(const Prior& prior, const Region& region, VariantPriors& out) {
  evaluate(prior, region, out);
}

}  // namespace

void VariantPriors::update(const Prior& prior, const Region& region) {
  if (odds.empty()) {
    for (const std::int32_t index : region.index) odds.push_back(index < 0 ? 0 : 1);
    variance.resize(region.size());
  }
  known_odds = known = 0;
  if (simd() == Simd::kPortable) {
    evaluate(prior, region, *this);
  } else {
    evaluate_avx2(prior, region, *this);
  }
}

void VariantPriors::fill_unknown(const Prior& prior, const Region& region, float average) {
  for (std::size_t j = 0; j < region.size(); ++j) {
    const std::int32_t index = region.index[j];
    if (index >= 0 && prior.form->annotations.of(index) == nullptr) odds[j] = average;
  }
}

}  // namespace pgsbayes
