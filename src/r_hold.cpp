#include <Rcpp.h>

// A pointer that keeps `value` alive in this session, but is saved without it.
// [[Rcpp::export(rng = false)]]
SEXP cpp_hold(SEXP value) { return Rcpp::XPtr<Rcpp::RObject>(new Rcpp::RObject(value)); }

// What cpp_hold() was given, or NULL if the pointer has been saved and read back.
// [[Rcpp::export(rng = false)]]
SEXP cpp_held(SEXP pointer) {
  const Rcpp::XPtr<Rcpp::RObject> held(pointer);
  return held.get() == nullptr ? R_NilValue : static_cast<SEXP>(*held);
}
