#include "model/screen.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ld/taper.h"
#include "model/conventions.h"

namespace pgsbayes {
namespace {

// The part of a contrast's variance that grows with the partners' signal.
struct SignalTerms {
  float peak = 0;  // their largest z^2
  float doubt = 0;

  SignalTerms(const Combination& contrast, const Estimates& estimates) {
    for (std::size_t a = 0; a < kLanes && contrast.weight[a] != 0; ++a) {
      const std::size_t k = contrast.variant[a];
      if (a > 0) peak = std::max(peak, estimates.z[k] * estimates.z[k]);
      doubt += contrast.weight[a] * contrast.weight[a] * estimates.doubt[k];
    }
    doubt *= peak;
  }
};

double log_normal(double x, double variance) {
  return -(x * x / variance + std::log(variance)) / 2;
}

}  // namespace

std::vector<ContrastTerms> sample_contrasts(const Band& band, const Estimates& estimates,
                                            std::size_t stride) {
  const Partners partners(band, estimates.covariance);
  std::vector<ContrastTerms> sample;
  for (std::size_t j = 0; j < band.size(); j += stride) {
    if (!partners.observed(j)) continue;
    const Partners::Contrast contrast = partners.contrast(j);
    std::array<float, kTerms> terms{};
    for (std::size_t a = 0; a < kLanes && contrast.weight[a] != 0; ++a) {
      const std::size_t k = contrast.variant[a];
      terms[kMisfit] += contrast.weight[a] * contrast.weight[a];
      terms[kPanel] += contrast.weight[a] * contrast.weight[a] * partners.noise(k);
      for (std::size_t b = 0; b < a; ++b) {
        const std::size_t other = contrast.variant[b];
        terms[kUnshared] -= 2 * contrast.weight[a] * contrast.weight[b] * band.at(k, other) *
                            std::min(partners.shortfall(k), partners.shortfall(other));
      }
    }
    const float unshared = (1 - estimates.covariance.shared) * terms[kUnshared];
    terms[kSampling] = std::max(contrast.variance - terms[kPanel] - unshared, 0.0F);
    const SignalTerms signal(contrast, estimates);
    terms[kSignal] = partners.ld_score(contrast);
    terms[kLeak] = std::max(contrast.self, 0.0F) * signal.peak;
    terms[kDoubt] = signal.doubt;
    sample.push_back({estimates.z[j], contrast.of(estimates.z.data()), contrast.self, terms});
  }
  return sample;
}

// A variant's own effect shows in its contrast, is about as large as its z, and gives the partners
// their share of that. If they lack it, a second effect must mask it, which is rare, and then it
// may be a few times larger. An outlying z is as likely to be anywhere within the sizes of itself
// and its prediction.
States infer_state(double z, double value, double self, double variance, const States& shares) {
  const double predicted = z - value, own = self * self * z * z, masked = std::log(0.02);
  const double theirs = std::max<double>(1 - self, kNegligible);
  const auto sound = [&](double x) {
    const double lacking = predicted - theirs * (predicted + x);
    const double alone = -lacking * lacking * std::max(self, 0.0) / (2 * theirs * variance);
    return std::max({log_normal(x, variance),
                     log_normal(x, variance + own) + std::max(alone, masked),
                     log_normal(x, variance + kClearZ * kClearZ * own) + masked});
  };
  States states{sound(value), sound(-z - predicted),
                log_normal(value, variance + z * z + predicted * predicted)};
  const double top = *std::max_element(states.begin(), states.end());
  double sum = 0;
  for (std::size_t k = 0; k < states.size(); ++k)
    sum += states[k] = shares[k] * std::exp(states[k] - top);
  for (double& chance : states) chance /= sum;
  return states;
}

namespace {

// Sets aside, as if they had no z, the variants that are more likely bad than sound.
class Judge {
 public:
  Judge(const Band& band, const Estimates& estimates, const Errors& errors)
      : estimates_(estimates), errors_(errors), partners_(band, estimates.covariance) {}

  void run(Screened& out) {
    const std::size_t size = out.excess.size();
    std::vector<std::size_t> suspects;
    for (std::size_t j = 0; j < size; ++j) {
      if (!partners_.observed(j)) continue;
      out.ld_score[j] = partners_.ld_score(j);
      const Partners::Contrast contrast = partners_.contrast(j);
      const SignalTerms signal(contrast, estimates_);
      out.excess[j] = errors_.doubt * estimates_.doubt[j] * signal.peak / errors_.scale;
      if (is_bad(contrast)) suspects.push_back(j);
    }
    acquit(suspects);
    // Two bad copies of one variant vouch for each other, but the first has no copy before it.
    std::size_t j = 0;
    for (const std::size_t suspect : suspects) {
      for (j = std::max(j + kReach, suspect) - kReach; j < std::min(suspect + kReach, size); ++j) {
        if (partners_.observed(j) && is_bad(partners_.contrast(j, {0, j + 1}))) set_aside(j);
      }
    }
    suspects.clear();
    for (j = 0; j < size; ++j) {
      if (out.ld_score[j] > 0 && !partners_.observed(j)) suspects.push_back(j);
    }
    acquit(suspects);
    for (const std::size_t k : suspects) out.bad[k] = !partners_.observed(k);
    follow_runs(std::move(suspects), out.bad);
  }

 private:
  // Bad variants often come in runs, and what is left of one may still contradict itself. So where
  // they crowd, their neighbours are judged by the share that is bad there.
  void follow_runs(std::vector<std::size_t> found, std::vector<bool>& bad) {
    while (!found.empty()) {
      const std::size_t j = found.back();
      found.pop_back();
      const std::size_t first = j - std::min(j, kBandStep),
                        end = std::min(j + kBandStep, bad.size());
      const auto count =
          static_cast<double>(std::count(bad.begin() + first, bad.begin() + end, true));
      if (count < 3) continue;
      const double share = count / (2 * kBandStep);
      errors_.shares = {1 - share, share / 2, share / 2};
      for (std::size_t k = first; k < end; ++k) {
        if (!partners_.observed(k) || !is_bad(partners_.contrast(k))) continue;
        set_aside(k);
        bad[k] = true;
        found.push_back(k);
      }
    }
  }

  // A bad variant makes its partners look bad too. So all the suspects are set aside, and then
  // taken back if they agree with the rest, beginning with those whose sign is surest.
  void acquit(const std::vector<std::size_t>& suspects) {
    for (const std::size_t j : suspects) set_aside(j);
    std::vector<std::pair<double, std::size_t>> order;
    for (const std::size_t j : suspects) {
      restore(j);
      const States states = infer(partners_.contrast(j));
      order.emplace_back(states[1] / (states[0] + 1e-300), j);
      set_aside(j);
    }
    std::sort(order.begin(), order.end());
    for (const auto& [odds, j] : order) {
      restore(j);
      if (is_bad(partners_.contrast(j))) set_aside(j);
    }
  }

  void set_aside(std::size_t j) { partners_.set_noise(j, INFINITY); }
  void restore(std::size_t j) { partners_.set_noise(j, estimates_.covariance.noise[j]); }

  States infer(const Partners::Contrast& contrast) const {
    const SignalTerms signal(contrast, estimates_);
    const float variance = errors_.scale * contrast.variance + errors_.doubt * signal.doubt +
                           errors_.leak * std::max(contrast.self, 0.0F) * signal.peak +
                           errors_.signal * partners_.ld_score(contrast);
    return infer_state(estimates_.z[contrast.variant[0]], contrast.of(estimates_.z.data()),
                       contrast.self, variance, errors_.shares);
  }

  // Most contrasts are within chance, which spares them the rest.
  bool is_bad(const Partners::Contrast& contrast) const {
    const float value = contrast.of(estimates_.z.data()) / kClearZ;
    return value * value > errors_.scale * contrast.variance && infer(contrast)[0] < 0.5;
  }

  const Estimates& estimates_;
  Errors errors_;
  Partners partners_;
};

}  // namespace

Screened screen(const Band& band, const Estimates& estimates, const Errors& errors) {
  const std::vector<float> none(band.size());
  Screened result{std::vector<bool>(band.size()), none, {}, none};
  Judge(band, estimates, errors).run(result);
  std::vector<double> before(band.size() + 1);
  for (std::size_t j = 0; j < band.size(); ++j) {
    const double z = estimates.z[j], noise = errors.scale * (1 + estimates.covariance.shortfall[j]);
    before[j + 1] = before[j] + (result.ld_score[j] > 0 ? (z * z - noise) / result.ld_score[j] : 0);
  }
  // An error in a correlation matters in proportion to the effects at its other end, and to the
  // square of the taper.
  for (std::size_t j = 0; j < band.size(); ++j) {
    const std::size_t end = std::min<std::size_t>(band.shape.end[j], band.size());
    const double in_row = std::max(before[end] - before[band.shape.first[j]], 0.0);
    result.signal.push_back(static_cast<float>(kBohmanSquares * in_row));
  }
  result.total_signal = before.back();
  return result;
}

}  // namespace pgsbayes
