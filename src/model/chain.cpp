#include "model/chain.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "support/cpu.h"

namespace pgsbayes {
namespace {

// One number for each component. The functions work in place, since passing wide vectors by value
// has no fixed convention without AVX.
using Floats = float __attribute__((vector_size(kComponents * sizeof(float))));
using Ints = std::int32_t __attribute__((vector_size(kComponents * sizeof(float))));

PGSBAYES_INLINE float total(const Floats& x) {
  using Half = float __attribute__((vector_size(16)));
  const Half pairs = Half{x[0], x[1], x[2], x[3]} + Half{x[4], x[5], x[6], x[7]};
  return (pairs[0] + pairs[2]) + (pairs[1] + pairs[3]);
}

// x = 1 / sqrt(x), by Newton's method from a guess that halves the exponent.
PGSBAYES_INLINE void inverse_root(Floats& x) {
  const Floats half = 0.5F * x;
  x = reinterpret_cast<Floats>(0x5F3759DF - (reinterpret_cast<Ints>(x) >> 1));
  x *= 1.5F - half * x * x;
  x *= 1.5F - half * x * x;
}

// x = exp(x) to four digits, with x held to +-40 so that no product underflows.
PGSBAYES_INLINE void exponential(Floats& x) {
  const Ints sign = reinterpret_cast<Ints>(x) & INT32_MIN, size = reinterpret_cast<Ints>(x) ^ sign;
  const Ints over = size > 0x42200000;  // the bits of 40
  x = reinterpret_cast<Floats>(sign | (size & ~over) | (0x42200000 & over));
  const Floats power = x * 1.44269504F + 127;
  const Ints whole = __builtin_convertvector(power, Ints);
  const Floats rest = power - __builtin_convertvector(whole, Floats);
  x = reinterpret_cast<Floats>(whole << 23) *
      (1 + rest * (0.6951786F + rest * (0.2261486F + rest * 0.0786728F)));
}

std::array<float, kHetBins> het_factors(float alpha) {
  std::array<float, kHetBins> factors{};
  for (std::size_t bin = 0; bin < kHetBins; ++bin)
    factors[bin] = static_cast<float>(std::exp(alpha * bin_log_het(bin)));
  return factors;
}

}  // namespace

// The inner loop, compiled once for each kind of processor.
struct Sweep {
  Chain& chain;
  const PriorState& prior;
  const std::array<float, kHetBins>& by_bin;
  Chain::Keep keep;

  // Most variants have no effect and a small residual, and so a chance of an effect that is under
  // this bound. Only that share of them needs a look, and then stands for the rest in the totals.
  static constexpr float kQuiet = 4;
  float share_of_looks() const {
    if (prior.variance[0] > 0) return 1;
    const float least = keep == Chain::Keep::kEverything ? 0.2F : 0.04F;
    return std::clamp(std::exp(kQuiet / 2) * (1 - prior.share[0]) / prior.share[0], least, 1.0F);
  }

  PGSBAYES_INLINE void run() const {
    Floats share, variance;
    std::memcpy(&share, prior.share.data(), sizeof share);
    std::memcpy(&variance, prior.variance.data(), sizeof variance);
    const Segment& segment = chain.segment_;
    const float looks = share_of_looks();
    chain.nonzero_.clear();
    for (const std::uint32_t j : chain.in_play_) {
      const float luck = chain.uniform(), trust = chain.trust_[j / kBandStep];
      const float residual = segment.blended(j, chain.residual_.data()), self = segment.self(j);
      const bool quiet = chain.effect_[j] == 0 && residual * residual * trust < kQuiet * self;
      if (quiet && luck >= looks) continue;

      const float diagonal = self + segment.slack[j];
      const float estimate = (residual + self * chain.effect_[j]) / diagonal,
                  precision = diagonal * trust;
      const Floats signal = variance * (segment.unit[j] * by_bin[chain.bin_[j]] * precision);
      Floats root = 1 + signal;
      inverse_root(root);
      const Floats left = root * root, kappa = signal * left;
      Floats mass = (left[kComponents - 1] - left) * (0.5F * estimate * estimate * precision);
      exponential(mass);
      mass *= share * root;
      const float sum = total(mass);
      if (keep != Chain::Keep::kNothing) {
        const float shrinkage = total(mass * kappa) / sum;
        const float weight = quiet ? 1 / looks : 1;
        chain.mean_totals_[j] += weight * shrinkage * estimate;
        if (keep == Chain::Keep::kEverything)
          add_details(chain.detail_totals_[j], weight, mass / sum, kappa, shrinkage, estimate,
                      precision);
      }

      float pick = (1 - luck) * sum - mass[0];
      if (pick < 0 && prior.variance[0] == 0) {
        if (chain.effect_[j] != 0) chain.set_effect(j, 0);
        continue;
      }
      std::size_t k = 0;
      while (pick >= 0 && k + 1 < kComponents) pick -= mass[++k];
      chain.component_[j] = static_cast<std::uint8_t>(k);
      chain.nonzero_.push_back(j);
      const float shrinkage = signal[k] / (1 + signal[k]);
      chain.set_effect(j, shrinkage * estimate + chain.draw_width_ *
                                                     std::sqrt(shrinkage / precision) *
                                                     chain.normal_(chain.random_));
    }
  }

  PGSBAYES_INLINE static void add_details(Chain::Details& totals, float weight,
                                          const Floats& chance, const Floats& kappa,
                                          float shrinkage, float estimate, float precision) {
    const Floats nonzero = reinterpret_cast<Floats>(reinterpret_cast<Ints>(chance) & (kappa > 0));
    const Floats gap = (kappa - shrinkage) * estimate;
    const double mean = static_cast<double>(shrinkage) * estimate;
    totals.mean += weight * mean;
    totals.square += weight * (mean * mean + total(chance * gap * gap) + shrinkage / precision);
    totals.kappa += weight * shrinkage;
    totals.inclusion += weight * total(nonzero);
    // A logistic curve in x and x^3 is within 0.0002 of the normal distribution function.
    Floats x = kappa * precision + 1e-20F, inverse = x;
    inverse_root(inverse);
    x *= inverse * estimate;
    x *= -1.5976F - 0.070566F * x * x;
    exponential(x);
    totals.positive += weight * total(nonzero / (1 + x));
  }
};

namespace {
PGSBAYES_AVX2 void sweep_avx2(const Sweep& sweep) { sweep.run(); }
}  // namespace

Chain::Chain(const Segment& segment, double panel_noise, std::seed_seq& seed)
    : segment_(segment),
      panel_noise_(panel_noise),
      random_(seed),
      bin_(segment.z.size()),
      component_(segment.z.size()),
      effect_(segment.band.shape.padded_size()),
      residual_(effect_.size()),
      trust_(effect_.size() / kBandStep, 1),
      mean_totals_(segment.z.size()),
      detail_totals_(segment.z.size()) {
  for (std::uint32_t j = 0; j < segment.z.size(); ++j) {
    if (std::isnan(segment.z[j])) continue;
    in_play_.push_back(j);
    residual_[j] = segment.z[j];
    const double bin =
        std::round((segment.log_het[j] - bin_log_het(0)) / (bin_log_het(1) - bin_log_het(0)));
    bin_[j] = static_cast<std::uint8_t>(std::clamp<double>(bin, 0, kHetBins - 1));
  }
}

void Chain::set_effect(std::size_t j, float value) {
  segment_.band.add_column(j, effect_[j] - value, residual_.data());
  effect_[j] = value;
}

void Chain::start(const PriorState& prior) {
  constexpr float kClear = 5;
  const auto size = [&](std::uint32_t j) {
    return std::abs(segment_.blended(j, residual_.data()));
  };
  std::vector<std::pair<float, std::uint32_t>> order;
  for (const std::uint32_t j : in_play_) {
    if (size(j) > kClear) order.emplace_back(size(j), j);
  }
  std::sort(order.rbegin(), order.rend());
  for (const auto& [at_first, j] : order) {
    if (size(j) < std::max(kClear, at_first / 2)) continue;
    const float widest = prior.variance.back() * segment_.unit[j];
    component_[j] = kComponents - 1;
    nonzero_.push_back(j);
    set_effect(j, segment_.blended(j, residual_.data()) * widest / (1 + widest));
  }
}

// An error e in the correlation with variant k adds e * u[k] to a residual. So its variance is 1
// plus the panel's noise times u'Ru nearby, weighed by three nested boxes. 2u'z - u'Ru stands in
// for u'Ru: they agree where u fits, and wild draws cannot inflate it and so excuse themselves.
void Chain::measure_noise() {
  if (panel_noise_ == 0) return;
  struct Box {
    double reach, height;
  };
  constexpr std::array<Box, 3> kBoxes{{{0.25, 0.35}, {0.5, 0.35}, {0.9, 0.2}}};
  std::vector<double> before(trust_.size() + 1);
  for (const std::uint32_t j : nonzero_)
    before[j / kBandStep + 1] += effect_[j] * (segment_.z[j] + residual_[j]);
  std::partial_sum(before.begin(), before.end(), before.begin());
  const BandShape& shape = segment_.band.shape;
  for (std::size_t step = 0; step < trust_.size(); ++step) {
    const std::size_t first = shape.first[step * kBandStep] / kBandStep,
                      end = shape.end[step * kBandStep] / kBandStep;
    // At a chromosome's end the band is cut short, so the other side shows the window's length.
    const auto window = static_cast<double>(std::max(step - first, end - step));
    const double left = first == 0 ? window : static_cast<double>(step - first);
    const double right = end == trust_.size() ? window : static_cast<double>(end - step);
    double nearby = 0;
    for (const Box& box : kBoxes) {
      const std::size_t from = step - std::min(step, static_cast<std::size_t>(box.reach * left));
      const std::size_t to =
          std::min(trust_.size(), step + 1 + static_cast<std::size_t>(box.reach * right));
      nearby += box.height * (before[to] - before[from]);
    }
    trust_[step] = static_cast<float>(1 / (1 + panel_noise_ * std::max(nearby, 0.0)));
  }
}

// Drawing one effect at a time cannot pass a large effect to a variant in strong LD with it. These
// Metropolis steps propose just that.
void Chain::move_large_effects(const std::array<float, kHetBins>& by_bin, const PriorState& prior) {
  constexpr float kLarge = 3;
  constexpr int kTries = 16;
  for (std::uint32_t& entry : nonzero_) {
    const std::uint32_t home = entry;
    if (std::abs(effect_[home]) < kLarge) continue;
    const float size = effect_[home], trust = trust_[home / kBandStep];
    const auto log_density = [&](std::size_t k, float effect) {
      const float variance = prior.variance[component_[home]] * segment_.unit[k] * by_bin[bin_[k]];
      float link = segment_.band.at(home, k);
      if (const Blend* blend = segment_.blend(k)) {
        link = 0;
        for (std::size_t i = 0; i <= kPartners; ++i)
          link += blend->weight[i] * segment_.band.at(home, blend->variant[i]);
      }
      const float residual = segment_.blended(k, residual_.data()) + link * size;
      return trust * effect * (residual - (segment_.self(k) + segment_.slack[k]) * effect / 2) -
             (std::log(variance) + effect * effect / variance) / 2;
    };
    std::size_t at = home;
    float effect = size, density = log_density(home, size);
    for (int attempt = 0; attempt < kTries; ++attempt) {
      // Steps are symmetric, and of lengths up to 8, 32, 128 or 256.
      const std::uint64_t bits = random_();
      const std::size_t length = 1 + ((bits >> 8U) & 0xFFU & ((8U << (2 * (bits & 3U))) - 1));
      const std::size_t k = (bits & 4U) != 0 ? at + length : at - length;
      if (k >= segment_.z.size() || std::isnan(segment_.z[k]) || (effect_[k] != 0 && k != home))
        continue;
      const float r = segment_.band.at(at, k);
      if (std::abs(r) < 0.5F) continue;
      const float moved = r > 0 ? effect : -effect, reached = log_density(k, moved);
      if (uniform() >= std::exp(std::min(reached - density, 0.0F))) continue;
      at = k;
      effect = moved;
      density = reached;
    }
    if (at == home && effect == size) continue;
    component_[at] = component_[home];
    set_effect(home, 0);
    set_effect(at, effect);
    entry = static_cast<std::uint32_t>(at);
  }
}

void Chain::sweep(const PriorState& prior, Keep keep) {
  measure_noise();
  const std::array<float, kHetBins> by_bin = het_factors(prior.alpha);
  const Sweep job{*this, prior, by_bin, keep};
  if (simd() == Simd::kPortable) {
    job.run();
  } else {
    sweep_avx2(job);
  }
  if (prior.variance[0] == 0) move_large_effects(by_bin, prior);
}

void Chain::solve_mean(const PriorState& prior, std::size_t sweeps) {
  draw_width_ = 0;
  for (const std::uint32_t j : in_play_)
    set_effect(j, static_cast<float>(mean_totals_[j] / static_cast<double>(sweeps)));
  for (std::size_t step = 0; step < sweeps / 10; ++step) sweep(prior, Keep::kNothing);
  for (const std::uint32_t j : in_play_) mean_totals_[j] = effect_[j] * static_cast<double>(sweeps);
}

void Chain::rescale(float factor) {
  for (const std::uint32_t j : in_play_) {
    effect_[j] *= factor;
    residual_[j] = segment_.z[j] - factor * (segment_.z[j] - residual_[j]);
  }
}

EffectCounts Chain::count(const PriorState& prior) const {
  EffectCounts counts;
  counts.members[0] = static_cast<double>(in_play_.size());
  for (const std::uint32_t j : nonzero_) {
    const double effect = effect_[j];
    const double z = segment_.blended(j, segment_.z.data()), trust = trust_[j / kBandStep];
    counts.members[0] -= 1;
    counts.members[component_[j]] += 1;
    counts.nonzero[bin_[j]] += 1;
    counts.squares[bin_[j]] += effect * effect / (prior.variance[component_[j]] * segment_.unit[j]);
    counts.uz += trust * effect * z;
    counts.uru +=
        trust * effect * (z - segment_.blended(j, residual_.data()) + segment_.slack[j] * effect);
    counts.explained += effect * (segment_.z[j] - residual_[j]);
  }
  return counts;
}

}  // namespace pgsbayes
