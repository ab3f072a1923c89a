#include "model/one_variant.h"

#include <algorithm>
#include <cmath>

#include "support/armadillo.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kChunk = 2048;  // keeps the temporaries in cache

struct Chunk {
  std::size_t first, size;

  arma::vec read(Numbers numbers) const {
    if (numbers.size == 1) return arma::vec(size, arma::fill::value(numbers[0]));
    return {numbers.data + first, static_cast<arma::uword>(size)};
  }
  arma::vec view(double* column) const {
    return {column + first, static_cast<arma::uword>(size), false, true};
  }
};

template <typename Visit>
void for_each_chunk(std::size_t count, const Workers& workers, const Visit& visit) {
  constexpr std::size_t kTask = 64 * kChunk;
  parallel_for(ceil_div(count, kTask), workers, [&](std::size_t task, std::size_t /*worker*/) {
    const std::size_t end = std::min(count, (task + 1) * kTask);
    for (std::size_t first = task * kTask; first < end; first += kChunk)
      visit(Chunk{first, std::min(kChunk, end - first)});
  });
}

// Written with se / tau, so that tau = 0 and tau = Inf give exactly 0 and 1.
arma::vec shrinkage(const arma::vec& se, const arma::vec& tau) {
  return 1 / (1 + arma::square(se / tau));
}

void write_interval(const Chunk& chunk, double reach, const PosteriorColumns& out) {
  chunk.view(out.lower) = chunk.view(out.weight) - reach * chunk.view(out.post_sd);
  chunk.view(out.upper) = chunk.view(out.weight) + reach * chunk.view(out.post_sd);
}

}  // namespace

void normal_posterior(Numbers beta, Numbers se, Numbers tau, std::size_t count, double reach,
                      const PosteriorColumns& out, const Workers& workers) {
  for_each_chunk(count, workers, [&](const Chunk& chunk) {
    const arma::vec b = chunk.read(beta), s = chunk.read(se);
    const arma::vec kappa = shrinkage(s, chunk.read(tau)), root = arma::sqrt(kappa);
    chunk.view(out.kappa) = kappa;
    chunk.view(out.weight) = kappa % b;
    chunk.view(out.post_sd) = root % s;
    chunk.view(out.prob_positive) = 0.5 * arma::erfc(root % b / s * -std::sqrt(0.5));
    write_interval(chunk, reach, out);
  });
}

void mixture_posterior(Numbers beta, Numbers se, Numbers scale, std::size_t count,
                       const Mixture& prior, double reach, const PosteriorColumns& out,
                       double* inclusion, const Workers& workers) {
  const double widest = *std::max_element(prior.sd.begin(), prior.sd.end());
  for_each_chunk(count, workers, [&](const Chunk& chunk) {
    const arma::vec b = chunk.read(beta), s = chunk.read(se), unit = chunk.read(scale);
    const arma::vec z = arma::clamp(b / s, -1e150, 1e150), z2 = arma::square(z);
    // Likelihoods are taken relative to the widest component's exponent, so none overflows.
    const arma::vec top = shrinkage(s, widest * unit);
    arma::vec total(chunk.size), nonzero(chunk.size), gap1(chunk.size), gap2(chunk.size),
        positive(chunk.size);
    for (std::size_t k = 0; k < prior.sd.size(); ++k) {
      const arma::vec kappa = shrinkage(s, prior.sd[k] * unit), gap = top - kappa;
      const arma::vec mass = prior.share[k] / arma::sqrt(1 + arma::square(prior.sd[k] * unit / s)) %
                             arma::exp(-0.5 * z2 % gap);
      total += mass;
      gap1 += mass % gap;
      gap2 += mass % arma::square(gap);
      if (prior.sd[k] == 0) continue;
      nonzero += mass;
      positive += 0.5 * mass % arma::erfc(arma::sqrt(0.5 * kappa) % -z);
    }
    gap1 /= total;
    const arma::vec kappa = arma::clamp(top - gap1, 0, 1);
    const arma::vec between = arma::clamp(gap2 / total - arma::square(gap1), 0, 1);
    chunk.view(out.kappa) = kappa;
    chunk.view(out.weight) = kappa % b;
    chunk.view(out.post_sd) = s % arma::sqrt(kappa + z2 % between);
    chunk.view(out.prob_positive) = positive / total;
    chunk.view(inclusion) = nonzero / total;
    write_interval(chunk, reach, out);
  });
}

}  // namespace pgsbayes
