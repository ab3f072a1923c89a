#include "clump/haplotypes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace pgsbayes {
namespace {

// The real roots of x^3 + a x^2 + b x + c. A lone root is repeated.
std::array<double, 3> cubic_roots(double a, double b, double c) {
  constexpr double kThirdOfTurn = 2.0943951023931955;
  const double centre = -a / 3;
  const double q = centre * centre - b / 3, r = c / 2 + centre * (b / 2 - centre * centre);
  const double excess = r * r - q * q * q;
  if (excess > 1e-18 || q <= 0) {
    const double part =
        -std::copysign(std::cbrt(std::abs(r) + std::sqrt(std::max(excess, 0.0))), r);
    const double root = centre + part + (part == 0 ? 0 : q / part);
    return {root, root, root};
  }
  const double radius = std::sqrt(q);
  const double angle = std::acos(std::clamp(r / (q * radius), -1.0, 1.0)) / 3;
  const auto root = [&](double turn) { return centre - 2 * radius * std::cos(angle + turn); };
  return {root(0), root(kThirdOfTurn), root(-kThirdOfTurn)};
}

// The shares of haplotypes whose phase is known, by the counted alleles that they carry. The double
// heterozygotes have twice `unphased` more: x each of both and neither, and the rest of one allele.
struct Haplotypes {
  double both, first, second, neither, unphased;

  double log_likelihood(double x) const {
    const auto term = [](double share, double frequency) {
      return share > 1e-12 ? share * std::log(std::max(frequency, 1e-300)) : 0;
    };
    const double y = unphased - x;
    return term(both, both + x) + term(neither, neither + x) + term(first, first + y) +
           term(second, second + y) +
           term(unphased, (both + x) * (neither + x) + (first + y) * (second + y));
  }

  // The likelihood is stationary where (both + x)(neither + x) y = (first + y)(second + y) x.
  double likeliest_x() const {
    const double sum = both + neither, product = both * neither;
    const double u = first + unphased, v = second + unphased;
    std::array<double, 3> roots =
        cubic_roots((sum - unphased - u - v) / 2, (u * v + product - sum * unphased) / 2,
                    -product * unphased / 2);
    if (roots[0] == roots[1] && roots[1] == roots[2]) return std::clamp(roots[0], 0.0, unphased);
    double best = 0, highest = -std::numeric_limits<double>::infinity();
    for (const double root : roots) {
      const double x = std::clamp(root, 0.0, unphased), height = log_likelihood(x);
      if (height > highest) best = x;
      highest = std::max(highest, height);
    }
    return best;
  }
};

}  // namespace

double haplotype_r2(const GenotypePair& pair) {
  const double total = 2 * pair.people;
  const double p = pair.first_sum / total, q = pair.second_sum / total;
  const double variances = p * (1 - p) * q * (1 - q);
  if (!(variances > 0)) return 0;
  const double unphased = pair.double_heterozygotes / total;
  const double both = (pair.products / total - unphased) / 2;
  const Haplotypes known{both, p - both - unphased, q - both - unphased, 1 - p - q + both,
                         unphased};
  const double disequilibrium = both + (unphased > 0 ? known.likeliest_x() : 0) - p * q;
  return disequilibrium * disequilibrium / variances;
}

}  // namespace pgsbayes
