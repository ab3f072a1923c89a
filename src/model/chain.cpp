#include "model/chain.h"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include "model/conditional.h"
#include "model/conventions.h"
#include "support/cpu.h"

namespace pgsbayes {
namespace {

// Compiled for one, two, three and any number of studies, and for each kind of processor.
template <std::size_t kMost>
class Sweep {
 public:
  Sweep(const Target& target, Chain& chain, const Record& record)
      : target_(target),
        region_(target.region),
        chain_(chain),
        record_(record),
        one_(target.prior) {}

  // Most variants have no effect and a small residual, and so a chance of an effect that is under a
  // cheap bound. Each is looked at with that chance, and then stands for the rest in the totals.
  // Where looks are too rare for that, it also has a turn now and then, which makes up the rest.
  PGSBAYES_INLINE void run(Stretch stretch) {
    const bool takes_turns = record_.details || record_.gradient != nullptr;
    const float heaviest = takes_turns ? static_cast<float>(kTurns) : INFINITY;
    for (std::size_t first = stretch.first; first < stretch.end; first += kLanes) {
      const bool has_turn = takes_turns && (first / kLanes + record_.turn) % kTurns == 0;
      Floats uniform, chance;
      chain_.random.uniforms(uniform);
      const auto looks = [&]() __attribute__((always_inline)) {
        bound(first, chance);
        const unsigned drawn = lanes_where(uniform < chance);
        return has_turn ? drawn | lanes_where((chance > 0) & (chance * heaviest < 1)) : drawn;
      };
      for (unsigned left = looks(); left != 0;) {
        const auto lane = static_cast<unsigned>(__builtin_ctz(left));
        float weight =
            uniform[lane] < chance[lane] ? std::clamp(1 / chance[lane], 1.0F, heaviest) : 0;
        if (has_turn) weight += kTurns * std::max(1 - chance[lane] * heaviest, 0.0F);
        if (update(first + lane, uniform[lane], weight)) left = looks();
        left &= ~1U << lane;
      }
    }
    if (!target_.prior.form->point_mass) return;
    for (const std::uint32_t j : large_) move(j, stretch);
  }

  // The chain must hold the average draw. The first pass finds the line of each conditional mean,
  // whose slope is its covariance, and two more nearly solve them together.
  void remove_noise(const Totals& totals) {
    std::vector<float> intercepts(totals.mean.size());
    for (int pass = 0; pass <= 2; ++pass) {
      for (std::size_t j = 0; j < region_.size(); ++j) {
        if (region_.index[j] < 0) continue;
        observe(j);
        Values effects{};
        float steepest = totals.detailed;  // a slope above 1 would amplify the noise
        for (std::size_t s = 0; s < studies(); ++s) {
          float slope = 0;
          for (std::size_t t = 0; t < studies(); ++t) {
            const float covariance = totals.covariance[(j * studies() + s) * studies() + t];
            effects[s] += covariance * one_.score[t];
            slope += covariance * one_.information[t][s];
          }
          steepest = std::max(steepest, slope);
        }
        for (std::size_t s = 0, at = j * studies(); s < studies(); ++s, ++at) {
          effects[s] /= steepest;
          if (pass == 0)
            intercepts[at] = static_cast<float>(totals.mean[at] / totals.sweeps) - effects[s];
          effects[s] += intercepts[at];
        }
        if (pass > 0) set(j, effects, true);
      }
    }
  }

 private:
  using Values = typename Conditional<kMost>::template Vector<float>;

  PGSBAYES_INLINE std::size_t studies() const { return one_.studies(); }

  PGSBAYES_INLINE const float* residuals(std::size_t s) const {
    return chain_.effects.residuals[s].data();
  }

  // No Bayes factor exceeds exp(chi-square / 2).
  PGSBAYES_INLINE void bound(std::size_t first, Floats& chance) const {
    chance = Floats{};
    for (std::size_t s = 0; s < studies(); ++s) {
      const Evidence& evidence = region_.studies[s].evidence;
      Floats standard{}, gain;
      if (kMost == 1) {
        Ints blend;
        std::memcpy(&blend, &evidence.blend_of[first], sizeof blend);
        load(residuals(s) + first, standard);
        for (unsigned left = lanes_where(blend >= 0); left != 0; left &= left - 1) {
          const int lane = __builtin_ctz(left);
          standard[lane] = evidence.blended(first + lane, residuals(s));
        }
        load(&evidence.gain[first], gain);
        standard *= gain;
      }
      for (std::size_t lane = 0; kMost > 1 && lane < kLanes; ++lane) {
        if (region_.studies[s].row[first + lane] < 0) continue;
        const Innovation found = innovation(s, first + lane);
        standard[lane] = found.gain * found.residual;
      }
      chance += standard * standard * (target_.errors.precision[s] / 2);
    }
    exponential(chance);
    Floats odds, has_effect;
    load(&target_.variants.odds[first], odds);
    load(&chain_.has_effect[first], has_effect);
    chance = chance * odds * target_.prior.total_odds + has_effect;
  }

  // A study's residual at a variant, less what the earlier studies that share its people predict.
  // `shares` are those of each study's u in its mean, and `gain` gives it a variance of 1.
  struct Innovation {
    float residual, gain;
    Values shares;
  };
  PGSBAYES_INLINE Innovation innovation(std::size_t s, std::size_t j) const {
    const Evidence& evidence = region_.studies[s].evidence;
    const std::int32_t row = region_.studies[s].row[j];
    Innovation found{evidence.blended(row, residuals(s)), evidence.gain[row], {}};
    found.shares[s] = 1;
    if (kMost == 1 || target_.errors.explained[s] == 0) return found;
    float known = 1;
    for (std::size_t t = 0; t < s; ++t) {
      const float slope = target_.errors.slopes[s][t];
      if (slope == 0) continue;
      const float share = region_.known(s, j, t);
      known = std::min(known, share);
      found.shares[t] = -slope * share;
      found.residual -= slope * region_.borrowed(s, j, t, residuals(t));
    }
    found.gain /= std::sqrt(1 - target_.errors.explained[s] * known);
    return found;
  }

  // Sets the likelihood of a variant's effects, as if those of `without` were zero, and returns its
  // chi-square.
  PGSBAYES_INLINE float observe(std::size_t j, std::size_t without) {
    for (std::size_t s = 0; s < studies(); ++s) {
      one_.score[s] = 0;
      for (std::size_t t = 0; t < studies(); ++t) one_.information[s][t] = 0;
    }
    float chi_square = 0;
    for (std::size_t s = 0; s < studies(); ++s) {
      const Evidence& evidence = region_.studies[s].evidence;
      const std::int32_t row = region_.studies[s].row[j];
      if (row < 0) continue;
      const Innovation found = innovation(s, j);
      const float link = j == without ? evidence.self[row] : this->link(s, row, without);
      const float precision = target_.errors.precision[s] * found.gain * found.gain;
      float residual = found.residual;
      Values slopes{};
      for (std::size_t t = 0; t <= s; ++t) {
        if (found.shares[t] == 0) continue;
        residual += link * found.shares[t] * region_.unit(s, without, t) *
                    chain_.effects.values[without * studies() + t];
        slopes[t] = evidence.slope[row] * found.shares[t] * region_.unit(s, j, t);
      }
      for (std::size_t t = 0; t <= s; ++t) {
        one_.score[t] += slopes[t] * precision * residual;
        for (std::size_t v = 0; v <= s; ++v)
          one_.information[t][v] += slopes[t] * precision * slopes[v];
      }
      chi_square += residual * precision * residual;
    }
    return chi_square;
  }
  PGSBAYES_INLINE float observe(std::size_t j) { return observe(j, j); }

  // The weight of a variant's effect in the blend at `row`.
  float link(std::size_t s, std::size_t row, std::size_t variant) const {
    const Evidence& evidence = region_.studies[s].evidence;
    const std::int32_t from = region_.studies[s].row[variant];
    if (from < 0) return 0;
    if (evidence.blend_of[row] < 0) return target_.bands[s]->at(from, row);
    const Combination& blend = evidence.blends[evidence.blend_of[row]];
    float sum = 0;
    for (std::size_t a = 0; a < kLanes; ++a)
      sum += blend.weight[a] * target_.bands[s]->at(from, blend.variant[a]);
    return sum;
  }

  PGSBAYES_INLINE void solve(std::size_t j) {
    one_.solve(target_.variants.odds[j], target_.variants.variance[j]);
  }

  // Returns whether any residual has changed.
  PGSBAYES_INLINE bool update(std::size_t j, float uniform, float weight) {
    const float chi_square = observe(j);
    solve(j);
    const bool included = uniform < one_.inclusion() || !target_.prior.form->point_mass;
    if (record_.totals != nullptr) add_totals(j, weight);
    if (record_.gradient != nullptr) add_gradient(j, weight);
    if (!included && chain_.has_effect[j] == 0) return false;
    Values effects{};
    if (included) one_.draw(uniform, chain_.random, effects);
    set(j, effects, included);
    if (included && chi_square > kClearZ * kClearZ) large_.push_back(static_cast<std::uint32_t>(j));
    return true;
  }

  PGSBAYES_INLINE void set(std::size_t j, const Values& effects, bool included) {
    for (std::size_t s = 0; s < studies(); ++s) {
      const Region::Study& study = region_.studies[s];
      float& effect = chain_.effects.values[j * studies() + s];
      if (study.row[j] >= 0 && effect != effects[s]) {
        target_.bands[s]->add_column(study.row[j], (effect - effects[s]) * study.unit[j],
                                     chain_.effects.residuals[s].data());
      }
      effect = effects[s];
    }
    chain_.has_effect[j] = included ? 1 : 0;
  }

  // Drawing one effect at a time cannot pass a large effect to a variant in strong LD with it.
  // These Metropolis steps propose just that, with the effect's value integrated out.
  PGSBAYES_INLINE void move(std::size_t home, Stretch stretch) {
    observe(home);
    solve(home);
    float log_odds = one_.log_odds();
    std::size_t at = home;
    constexpr int kProposals = 8;
    for (int proposal = 0; proposal < kProposals; ++proposal) {
      // Steps are symmetric, and every order of length is as likely.
      const float side = 2 * chain_.random.uniform() - 1;
      const auto length =
          static_cast<std::size_t>(std::exp(std::abs(side) * std::log(1.F * kReach)));
      const std::size_t k = side < 0 ? at - length : at + length;
      if (k < stretch.first || k >= stretch.end || region_.index[k] < 0) continue;
      if (chain_.has_effect[k] != 0 && k != home) continue;
      // As in bound(), most proposals fail without being solved.
      const float needed = log_odds + std::log(chain_.random.uniform());
      const float odds = target_.variants.odds[k] * target_.prior.total_odds;
      if (observe(k, home) / 2 + std::log(odds) < needed) continue;
      solve(k);
      if (!(one_.log_odds() > needed)) continue;
      at = k;
      log_odds = one_.log_odds();
    }
    if (at == home) return;
    observe(at, home);
    solve(at);
    Values effects{};
    one_.draw(chain_.random.uniform() * one_.inclusion(), chain_.random, effects);
    set(home, Values{}, false);
    set(at, effects, true);
  }

  PGSBAYES_INLINE void add_totals(std::size_t j, float weight) {
    Totals& totals = *record_.totals;
    for (std::size_t s = 0; s < studies(); ++s)
      totals.mean[j * studies() + s] += weight * one_.mean(s);
    if (!record_.details) return;
    typename Conditional<kMost>::Details details;
    one_.describe(details);
    for (std::size_t s = 0; s < studies(); ++s) {
      const double mean = one_.mean(s);
      totals.moments[j * studies() + s].first += weight * mean;
      totals.moments[j * studies() + s].second += weight * (mean * mean + details.covariance[s][s]);
      for (std::size_t t = 0; t < studies(); ++t)
        totals.covariance[(j * studies() + s) * studies() + t] += weight * details.covariance[s][t];
    }
    totals.first_study[j].kappa += weight * details.kappa;
    totals.first_study[j].inclusion += weight * details.inclusion;
    totals.first_study[j].positive += weight * details.positive;
  }

  PGSBAYES_INLINE void add_gradient(std::size_t j, float weight) {
    const PriorForm& form = *target_.prior.form;
    const Annotations& annotations = form.annotations;
    float* out = record_.gradient->one.data();
    const float by_odds = one_.gradient(target_.variants.odds[j], region_.log_het[j], out);
    out += form.coefficients();
    if (const std::uint8_t* bytes = annotations.of(region_.index[j])) {
      std::size_t a = 0;
      for (Floats values, centre, step; a + kLanes <= annotations.count; a += kLanes) {
        widen(bytes + a, values);
        load(&annotations.centre[a], centre);
        load(&annotations.step[a], step);
        store((values - centre) * step * by_odds, out + a);
      }
      for (; a < annotations.count; ++a)
        out[a] =
            (static_cast<float>(bytes[a]) - annotations.centre[a]) * annotations.step[a] * by_odds;
    } else {
      std::fill_n(out, annotations.count, 0.0F);
    }
    record_.gradient->add(weight, chain_.random.uniform());
  }

  const Target& target_;
  const Region& region_;
  Chain& chain_;
  Record record_;
  Conditional<kMost> one_;
  std::vector<std::uint32_t> large_;
};

template <std::size_t kMost>
PGSBAYES_AVX2 void sweep_avx2(const Target& target, Chain& chain, Stretch stretch,
                              const Record& record) {
  Sweep<kMost>(target, chain, record).run(stretch);
}

// Calls `work` with the `kMost` that suits the target, as a type.
template <std::size_t kMost = 1, typename Work>
void for_studies(const Target& target, const Work& work) {
  if constexpr (kMost < kMaxStudies) {
    if (target.region.studies.size() > kMost)
      return for_studies<(kMost < 3 ? kMost + 1 : kMaxStudies)>(target, work);
  }
  work(std::integral_constant<std::size_t, kMost>());
}

}  // namespace

void Effects::mix(float kept, float added, const Effects& other) {
  const auto apply = [=](std::vector<float>& to, const std::vector<float>& from) {
    Floats x, y;
    for (std::size_t i = 0; i < to.size(); i += kLanes) {
      load(&to[i], x);
      load(&from[i], y);
      store(kept * x + added * y, &to[i]);
    }
  };
  apply(values, other.values);
  for (std::size_t s = 0; s < residuals.size(); ++s) apply(residuals[s], other.residuals[s]);
}

Chain::Chain(const Region& region, Random random) : random(random), has_effect(region.size()) {
  effects.values.resize(region.size() * region.studies.size());
  for (const Region::Study& study : region.studies) effects.residuals.push_back(study.evidence.z);
}

Totals::Totals(const Chain& chain)
    : drawn(chain.effects),
      mean(drawn.values.size()),
      moments(mean.size()),
      first_study(chain.has_effect.size()),
      covariance(mean.size() * drawn.residuals.size()) {
  drawn.mix(0, 0, drawn);
}

void start(const Target& target, Chain& chain) {
  if (chain.started) return;
  chain.started = true;
  for (std::size_t k = 0; k < kBurnIn; ++k) sweep(target, chain, {0, target.region.size()}, {});
}

Effects posterior_mean(const Target& target, const Chain& chain, const Totals& totals) {
  Chain average = chain;
  average.effects.mix(0, 1 / totals.sweeps, totals.drawn);
  for_studies(target, [&](auto most) { Sweep<most>(target, average, {}).remove_noise(totals); });
  return std::move(average.effects);
}

void sweep(const Target& target, Chain& chain, Stretch stretch, const Record& record) {
  for_studies(target, [&](auto most) {
    if (simd() == Simd::kPortable) return Sweep<most>(target, chain, record).run(stretch);
    sweep_avx2<most>(target, chain, stretch, record);
  });
}

}  // namespace pgsbayes
