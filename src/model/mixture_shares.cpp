#include "model/mixture_shares.h"

#include <cmath>

#include "support/armadillo.h"

namespace pgsbayes {

std::vector<double> learn_from_cells(const Cells& cells, const std::vector<double>& sizes,
                                     double threshold, const Hyperprior& hyperprior) {
  const arma::vec count(cells.count), z2(cells.z2), log_het(cells.log_het), log_se(cells.log_se);
  Learner learner(hyperprior);
  for (int step = 0; step < 200; ++step) {
    const arma::rowvec parameters(learner.parameters());
    const arma::rowvec share = arma::normalise(arma::exp(parameters.head(sizes.size())), 1);
    const arma::mat noise =  // its share of the variance of z
        1 / (1 + arma::exp(parameters.back() * log_het - 2 * log_se) * arma::rowvec(sizes));
    const arma::mat squares = noise.each_col() % z2;
    arma::mat chance =
        arma::sqrt(noise) % arma::exp((squares.each_col() - arma::min(squares, 1)) / -2);
    chance = arma::normalise(chance.each_row() % share, 1, 1);
    arma::mat by_log_size = chance % (squares - 1), expected = arma::repmat(share, count.n_elem, 1);
    if (threshold > 0) {
      const arma::mat cut = threshold * arma::sqrt(noise);
      const arma::mat kept = expected % (arma::erfc(cut / std::sqrt(2.0)) + 1e-300);
      const arma::vec all = arma::sum(kept, 1);
      by_log_size -= 2 * (expected.each_col() / all) % cut % arma::normpdf(cut);
      expected = kept.each_col() / all;
    }
    const arma::mat terms =
        arma::join_rows(chance - expected, arma::sum(by_log_size % (1 - noise), 1) % log_het / 2);
    arma::vec gradient = terms.t() * count;
    gradient.head(sizes.size()) -= arma::accu(arma::vec(hyperprior.pseudo_count)) * share.t();
    const arma::mat outer = terms.t() * (terms.each_col() % count);
    if (learner.step({{gradient.begin(), gradient.end()}, {outer.begin(), outer.end()}}, 1) < 1e-3)
      break;
  }
  return learner.parameters();
}

}  // namespace pgsbayes
