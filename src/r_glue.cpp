#include "r_glue.h"

#include <chrono>
#include <utility>

#include "support/cpu.h"
#include "support/error.h"
#include "support/memory.h"

namespace pgsbayes {

Workers as_workers(const Rcpp::List& workers) {
  using Clock = std::chrono::steady_clock;
  const Rcpp::Function progress = workers["progress"];
  return {Rcpp::as<std::size_t>(workers["threads"]),
          [progress, last = Clock::now()](double done) mutable {
            if (Clock::now() - last < std::chrono::milliseconds(200)) return;
            last = Clock::now();
            Rcpp::checkUserInterrupt();
            progress(done);
          }};
}

SEXP wrap_source(SourcePtr source) {
  return Rcpp::XPtr<SourcePtr>(new SourcePtr(std::move(source)));
}

const SourcePtr& as_source(SEXP pointer) { return *Rcpp::XPtr<SourcePtr>(pointer).checked_get(); }

std::vector<std::uint32_t> as_offsets(const Rcpp::IntegerVector& positions, std::size_t size) {
  std::vector<std::uint32_t> offsets;
  offsets.reserve(positions.size());
  for (const int position : positions) {
    if (position < 1 || static_cast<std::size_t>(position) > size) {
      throw Error("A variant or person index is out of range.");
    }
    offsets.push_back(position - 1);
  }
  return offsets;
}

}  // namespace pgsbayes

// Returns the path now in use: 0 portable, 1 AVX2, 2 AVX-512.
// [[Rcpp::export(rng = false)]]
int cpp_limit_simd(int widest) {
  pgsbayes::limit_simd(static_cast<pgsbayes::Simd>(widest));
  return static_cast<int>(pgsbayes::simd());
}

// [[Rcpp::export(rng = false)]]
double cpp_physical_memory() { return pgsbayes::physical_memory(); }
