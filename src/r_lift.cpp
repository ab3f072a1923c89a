#include <Rcpp.h>

#include <algorithm>
#include <vector>

// Moves each position by the block of a chain that holds it; see place_variants() in R. Gives its
// `block` and new `pos`, and the `open` rows, which need a look at their `alleles`: those on the
// other strand, and those that may reach the end of their block.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_place_variants(const Rcpp::IntegerVector& chr, const Rcpp::IntegerVector& pos,
                              const Rcpp::List& alleles, const Rcpp::List& stretches,
                              const Rcpp::List& blocks) {
  const Rcpp::IntegerVector first = stretches["first"], edge = stretches["edge"],
                            holder = stretches["block"];
  const Rcpp::IntegerVector start = blocks["start"], end = blocks["end"],
                            new_start = blocks["new_start"], step = blocks["step"];
  const std::vector<Rcpp::CharacterVector> spelled(alleles.begin(), alleles.end());
  const R_xlen_t rows = pos.size();
  Rcpp::IntegerVector block(rows, NA_INTEGER), moved(rows, NA_INTEGER);
  std::vector<int> open;
  for (R_xlen_t row = 0; row < rows; ++row) {
    const int at = pos[row];
    if (chr[row] == NA_INTEGER || at == NA_INTEGER) continue;
    const int* edges = edge.begin() + first[chr[row] - 1];
    const int* after = std::upper_bound(edges, edge.begin() + first[chr[row]], at);
    if (after == edges) continue;
    block[row] = holder[after - 1 - edge.begin()];
    if (block[row] == NA_INTEGER || block[row] == 0) continue;
    const int k = block[row] - 1;
    moved[row] = new_start[k] + step[k] * (at - start[k]);
    const auto reaches_end = [&](const Rcpp::CharacterVector& column) {
      return LENGTH(STRING_ELT(column, row)) > end[k] - at;
    };
    if (step[k] < 0 || std::any_of(spelled.begin(), spelled.end(), reaches_end)) {
      open.push_back(static_cast<int>(row) + 1);
    }
  }
  using Rcpp::_;
  return Rcpp::List::create(_["block"] = block, _["pos"] = moved, _["open"] = open);
}
