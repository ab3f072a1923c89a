#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "model/lanes.h"
#include "model/prior.h"
#include "model/random.h"

namespace pgsbayes {

// The posterior of one variant's effects b given all others. Within a pattern b = Lx, where x is
// N(0, size * I), and each size has a lane. `kMost` is the number of studies, which compiles to no
// loops, or kMaxStudies for any number.
template <std::size_t kMost>
class Conditional {
 public:
  template <typename T>
  using Vector = std::array<T, kMost>;
  template <typename T>
  using Matrix = std::array<Vector<T>, kMost>;

  explicit Conditional(const Prior& prior) : prior_(prior) {}

  PGSBAYES_INLINE std::size_t studies() const {
    return kMost < kMaxStudies ? kMost : prior_.form->studies;
  }
  PGSBAYES_INLINE std::size_t patterns() const { return kMost == 1 ? 1 : prior_.odds.size(); }

  // `odds` and `variance` are the variant's factors on the prior's.
  PGSBAYES_INLINE void solve(float odds, float variance) {
    load(prior_.sizes.data(), size_);
    size_ *= variance;
    Floats most{};
    for (std::size_t p = 0; p < patterns(); ++p) {
      factorise(p);
      raise_to(most, parts_[p].exponent);
    }
    top_ = largest(most);
    Floats sum{}, none = Floats{} - top_;
    exponential(none);
    for (std::size_t p = 0; p < patterns(); ++p) {
      Floats likelihood = parts_[p].exponent - top_, prior_odds;
      exponential(likelihood);
      load(prior_.odds[p].data(), prior_odds);
      sum += parts_[p].chance *= likelihood * prior_odds * odds;
    }
    mass_ = total(sum);
    const float inverse = 1 / (mass_ + (prior_.form->point_mass ? none[0] : 0));
    for (std::size_t p = 0; p < patterns(); ++p) parts_[p].chance *= inverse;
    inclusion_ = mass_ * inverse;
  }

  float inclusion() const { return inclusion_; }
  // The log of the posterior odds of an effect.
  float log_odds() const { return top_ + std::log(mass_); }

  // Draws b given that it is not zero. `pick` is uniform between 0 and inclusion().
  PGSBAYES_INLINE void draw(float pick, Random& random, Vector<float>& b) const {
    std::size_t p = 0, k = 0;
    while (p + 1 < patterns() && pick >= total(parts_[p].chance)) pick -= total(parts_[p++].chance);
    while (k + 1 < prior_.form->sizes.size() && pick >= parts_[p].chance[k])
      pick -= parts_[p].chance[k++];
    const Part& part = parts_[p];
    Vector<float> x{};
    for (std::size_t s = studies(); s-- > 0;) {
      x[s] = std::sqrt(size_[k]) * random.normal();
      for (std::size_t t = s + 1; t < studies(); ++t) x[s] -= part.root[t][s][k] * x[t];
      x[s] *= part.root[s][s][k];
    }
    for (std::size_t s = 0; s < studies(); ++s) {
      b[s] = 0;
      for (std::size_t t = 0; t <= s; ++t)
        b[s] += prior_.factors[p][s][t] * (x[t] + part.mean[t][k]);
    }
  }

  PGSBAYES_INLINE float mean(std::size_t study) const {
    Floats sum{};
    for (std::size_t p = 0; p < patterns(); ++p) {
      for (std::size_t t = 0; t <= study; ++t)
        sum += parts_[p].chance * parts_[p].mean[t] * prior_.factors[p][study][t];
    }
    return total(sum);
  }

  // The covariance of b, and for the first study the shrinkage and the chances of an effect and of
  // a positive one.
  struct Details {
    Matrix<float> covariance{};
    float kappa = 0, inclusion = 0, positive = 0;
  };
  PGSBAYES_INLINE void describe(Details& out) const {
    Vector<float> means{};
    const float none = prior_.form->point_mass ? 1 - inclusion_ : 0;
    for (std::size_t s = 0; s < studies(); ++s) {
      means[s] = mean(s);
      for (std::size_t t = 0; t <= s; ++t) out.covariance[s][t] = none * means[s] * means[t];
    }
    for (std::size_t p = 0; p < patterns(); ++p) {
      const Part& part = parts_[p];
      const StudyMatrix& factor = prior_.factors[p];
      Matrix<Floats> spread;
      covariance(part, spread);
      Vector<Floats> gap;
      for (std::size_t s = 0; s < studies(); ++s) {
        Vector<Floats> row{};  // of L times the spread
        gap[s] = Floats{} - means[s];
        for (std::size_t v = 0; v <= s; ++v) {
          gap[s] += factor[s][v] * part.mean[v];
          for (std::size_t t = 0; t <= s; ++t) row[t] += factor[s][v] * spread[v][t];
        }
        for (std::size_t t = 0; t <= s; ++t) {
          Floats product = gap[s] * gap[t];
          for (std::size_t v = 0; v <= t; ++v) product += row[v] * factor[t][v];
          out.covariance[t][s] = out.covariance[s][t] += total(part.chance * product);
        }
      }
      if (factor[0][0] == 0) continue;
      out.kappa +=
          total(part.chance * spread[0][0]) * factor[0][0] * factor[0][0] * information[0][0];
      out.inclusion += total(part.chance);
      Floats standard = spread[0][0] + 1e-30F;
      inverse_root(standard);
      standard *= part.mean[0];
      normal_cdf(standard);
      out.positive += total(part.chance * standard);
    }
  }

  // Writes the gradient of the log marginal likelihood in the parameters before the annotations'.
  // Returns that in the variant's log odds.
  PGSBAYES_INLINE float gradient(float odds, float log_het, float* out) const {
    const PriorForm& form = *prior_.form;
    const float per_odds = odds / (odds * prior_.total_odds + (form.point_mass ? 1 : 0));
    float by_log_size = 0;
    Matrix<float> by_factor{};
    for (std::size_t p = 0; p < patterns(); ++p) {
      const Part& part = parts_[p];
      for (std::size_t k = 0; k < form.sizes.size(); ++k)
        out[form.intercept(p) + k] = part.chance[k] - per_odds * prior_.odds[p][k];
      Matrix<Floats> spread;
      covariance(part, spread);
      const StudyMatrix& factor = prior_.factors[p];
      for (std::size_t t = 0; t < studies(); ++t) {
        Vector<float> product{};  // E(b x[t])
        for (std::size_t v = 0; v < studies(); ++v) {
          const float moment = total(part.chance * (spread[v][t] + part.mean[v] * part.mean[t]));
          for (std::size_t s = v; s < studies(); ++s) product[s] += factor[s][v] * moment;
        }
        const float first = total(part.chance * part.mean[t]);
        for (std::size_t s = t; s < studies(); ++s) {
          if (factor[s][s] == 0) continue;
          float slope = score[s] * first;
          for (std::size_t v = 0; v < studies(); ++v) slope -= information[s][v] * product[v];
          by_factor[s][t] += s == t ? slope * factor[s][s] : slope;
          by_log_size += slope * factor[s][t] / 2;
        }
      }
    }
    out[form.alpha()] = by_log_size * log_het;
    for (std::size_t s = 0; s < studies(); ++s) {
      for (std::size_t t = 0; t <= s; ++t) out[form.factor(s) + t] = by_factor[s][t];
    }
    return inclusion_ - per_odds * prior_.total_odds;
  }

 private:
  struct Part {
    Matrix<Floats> root;  // Cholesky's factor of I + size * L'(information)L; its diagonal inverted
    Vector<Floats> mean;  // of x
    Floats exponent, chance;
  };

  PGSBAYES_INLINE void factorise(std::size_t p) {
    const StudyMatrix& factor = prior_.factors[p];
    Part& part = parts_[p];
    part.exponent = Floats{};
    part.chance = Floats{} + 1;
    for (std::size_t s = 0; s < studies(); ++s) {
      Vector<float> column{};  // of (information)L
      float along = 0;
      for (std::size_t v = s; v < studies(); ++v) {
        along += factor[v][s] * score[v];
        for (std::size_t t = 0; t < studies(); ++t) column[t] += information[t][v] * factor[v][s];
      }
      part.mean[s] = Floats{} + along;
      for (std::size_t t = 0; t <= s; ++t) {
        float entry = 0;
        for (std::size_t v = t; v < studies(); ++v) entry += factor[v][t] * column[v];
        Floats value = size_ * entry;
        for (std::size_t v = 0; v < t; ++v) value -= part.root[s][v] * part.root[t][v];
        if (t < s) {
          part.root[s][t] = value * part.root[t][t];
          part.mean[s] -= part.root[s][t] * part.mean[t];
        } else {
          part.root[s][s] = Floats{} + 1;
          raise_to(part.root[s][s], value + 1);
          inverse_root(part.root[s][s]);
        }
      }
      part.mean[s] *= part.root[s][s];
      part.chance *= part.root[s][s];
      part.exponent += 0.5F * size_ * part.mean[s] * part.mean[s];
    }
    for (std::size_t s = studies(); s-- > 0;) {
      part.mean[s] *= size_;
      for (std::size_t t = s + 1; t < studies(); ++t)
        part.mean[s] -= part.root[t][s] * part.mean[t];
      part.mean[s] *= part.root[s][s];
    }
  }

  // Of x.
  PGSBAYES_INLINE void covariance(const Part& part, Matrix<Floats>& out) const {
    Matrix<Floats> inverse;
    for (std::size_t s = 0; s < studies(); ++s) {
      inverse[s][s] = part.root[s][s];
      for (std::size_t t = 0; t < s; ++t) {
        Floats sum{};
        for (std::size_t v = t; v < s; ++v) sum += part.root[s][v] * inverse[v][t];
        inverse[s][t] = -sum * part.root[s][s];
      }
    }
    for (std::size_t s = 0; s < studies(); ++s) {
      for (std::size_t t = 0; t <= s; ++t) {
        Floats sum{};
        for (std::size_t v = s; v < studies(); ++v) sum += inverse[v][s] * inverse[v][t];
        out[s][t] = out[t][s] = sum * size_;
      }
    }
  }

  Floats size_{};
  std::array<Part, kMost == 1 ? 1 : kMaxPatterns> parts_;
  const Prior& prior_;
  float top_ = 0, mass_ = 0, inclusion_ = 0;

 public:
  // The log likelihood is score'b - b'(information)b / 2. The caller sets both.
  Vector<float> score{};
  Matrix<float> information{};
};

}  // namespace pgsbayes
