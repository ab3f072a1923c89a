#include "r_lazy_text.h"

#include <R_ext/Altrep.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "r_glue.h"
#include "support/error.h"

// data1 is a list of the bytes, one value a line, and of where each row starts, or -1 for NA. It is
// dropped once every string is made. data2 holds the strings made so far, and "" for the others.
namespace pgsbayes {
namespace {

R_altrep_class_t lazy_class;

bool is_lazy(SEXP x) { return R_altrep_inherits(x, lazy_class) && R_altrep_data1(x) != R_NilValue; }
SEXP bytes_of(SEXP x) { return VECTOR_ELT(R_altrep_data1(x), 0); }
SEXP starts_of(SEXP x) { return VECTOR_ELT(R_altrep_data1(x), 1); }

std::string_view view_of(SEXP raw) {
  return {reinterpret_cast<const char*>(RAW(raw)), static_cast<std::size_t>(XLENGTH(raw))};
}

std::string_view line_at(std::string_view bytes, double start) {
  if (start < 0) return {};
  bytes.remove_prefix(static_cast<std::size_t>(start));
  return bytes.substr(0, bytes.find('\n'));
}

SEXP new_lazy(SEXP bytes, SEXP starts) {
  SEXP parts = PROTECT(Rf_allocVector(VECSXP, 2));
  SET_VECTOR_ELT(parts, 0, bytes);
  SET_VECTOR_ELT(parts, 1, starts);
  SEXP lazy = R_new_altrep(lazy_class, parts, R_NilValue);
  UNPROTECT(1);
  return lazy;
}

R_xlen_t lazy_length(SEXP x) { return XLENGTH(is_lazy(x) ? starts_of(x) : R_altrep_data2(x)); }

SEXP lazy_element(SEXP x, R_xlen_t row) {
  if (R_altrep_data1(x) == R_NilValue) return STRING_ELT(R_altrep_data2(x), row);
  PROTECT(x);
  if (R_altrep_data2(x) == R_NilValue)
    R_set_altrep_data2(x, Rf_allocVector(STRSXP, lazy_length(x)));
  SEXP made = R_altrep_data2(x);
  if (STRING_ELT(made, row) == R_BlankString) {
    const std::string_view text = line_at(view_of(bytes_of(x)), REAL(starts_of(x))[row]);
    const auto size = static_cast<int>(text.size());
    SET_STRING_ELT(made, row, size == 0 ? NA_STRING : Rf_mkCharLenCE(text.data(), size, CE_UTF8));
  }
  UNPROTECT(1);
  return STRING_ELT(made, row);
}

SEXP all_strings(SEXP x) {
  if (is_lazy(x)) {
    for (R_xlen_t row = 0, size = lazy_length(x); row < size; ++row) lazy_element(x, row);
    R_set_altrep_data1(x, R_NilValue);
  }
  return R_altrep_data2(x);
}

void* lazy_pointer(SEXP x, Rboolean /*writable*/) {
  return const_cast<SEXP*>(STRING_PTR_RO(all_strings(x)));
}

const void* lazy_pointer_or_null(SEXP x) { return is_lazy(x) ? nullptr : lazy_pointer(x, FALSE); }

void lazy_assign(SEXP x, R_xlen_t row, SEXP value) {
  PROTECT(value);
  SET_STRING_ELT(all_strings(x), row, value);
  UNPROTECT(1);
}

// A null result leaves the job to R.
SEXP lazy_duplicate(SEXP x, Rboolean /*deep*/) {
  return is_lazy(x) ? R_new_altrep(lazy_class, R_altrep_data1(x), R_NilValue) : nullptr;
}

SEXP lazy_subset(SEXP x, SEXP rows, SEXP /*call*/) {
  const R_xlen_t count = XLENGTH(rows), size = lazy_length(x);
  if (!is_lazy(x) || TYPEOF(rows) != INTSXP || count == 0) return nullptr;
  SEXP starts = PROTECT(Rf_allocVector(REALSXP, count));
  const int* row = INTEGER(rows);
  const double* from = REAL(starts_of(x));
  std::transform(row, row + count, REAL(starts),
                 [=](int i) { return i >= 1 && i <= size ? from[i - 1] : -1; });
  SEXP subset = new_lazy(bytes_of(x), starts);
  UNPROTECT(1);
  return subset;
}

}  // namespace

SEXP lazy_lines(std::string_view lines, std::size_t count) {
  if (count == 0) return Rf_allocVector(STRSXP, 0);
  const auto bytes = large_vector<Rcpp::RawVector>(lines.size());
  std::memcpy(RAW(bytes), lines.data(), lines.size());
  auto starts = large_vector<Rcpp::NumericVector>(count);
  std::size_t at = 0;
  for (double& start : starts) {
    start = lines[at] == '\n' ? -1 : static_cast<double>(at);
    at = lines.find('\n', at) + 1;
  }
  return new_lazy(bytes, starts);
}

SEXP try_lazy_text(const StringColumn& text) {
  std::string lines;
  for (std::size_t row = 0; row < text.size(); ++row) lines.append(text[row]).push_back('\n');
  const auto ends = static_cast<std::size_t>(std::count(lines.begin(), lines.end(), '\n'));
  if (ends != text.size() || lines.find('\0') != std::string::npos) return R_NilValue;
  return lazy_lines(lines, ends);
}

TextColumn::TextColumn(SEXP strings) : size_(Rf_xlength(strings)) {
  if (TYPEOF(strings) != STRSXP) throw Error("Expected a character vector.");
  if (is_lazy(strings)) {
    bytes_ = view_of(bytes_of(strings));
    starts_ = REAL(starts_of(strings));
  } else {
    strings_ = STRING_PTR_RO(strings);
  }
}

std::string_view TextColumn::operator[](std::size_t row) const {
  if (starts_ != nullptr) return line_at(bytes_, starts_[row]);
  return text_of(strings_[row]);
}

}  // namespace pgsbayes

// [[Rcpp::init]]
void register_lazy_text(DllInfo* dll) {
  using namespace pgsbayes;
  lazy_class = R_make_altstring_class("lazy_text", "pgsbayes", dll);
  R_set_altrep_Length_method(lazy_class, lazy_length);
  R_set_altrep_Duplicate_method(lazy_class, lazy_duplicate);
  R_set_altvec_Dataptr_method(lazy_class, lazy_pointer);
  R_set_altvec_Dataptr_or_null_method(lazy_class, lazy_pointer_or_null);
  R_set_altvec_Extract_subset_method(lazy_class, lazy_subset);
  R_set_altstring_Elt_method(lazy_class, lazy_element);
  R_set_altstring_Set_elt_method(lazy_class, lazy_assign);
}

// [[Rcpp::export(rng = false)]]
bool cpp_is_lazy(SEXP x) { return pgsbayes::is_lazy(x); }

// Equal strings get equal numbers, and NA gets NA.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_hash_text(SEXP strings) {
  const pgsbayes::TextColumn text(strings);
  Rcpp::IntegerVector hashes = Rcpp::no_init(Rf_xlength(strings));
  std::size_t row = 0;
  for (int& hash : hashes) {
    const std::string_view value = text[row++];
    const auto bits = static_cast<std::uint32_t>(std::hash<std::string_view>{}(value));
    hash = value.empty() ? NA_INTEGER : static_cast<int>(bits >> 1);
  }
  return hashes;
}
