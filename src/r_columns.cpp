// Searches of long columns, which R would make through temporary vectors of their length.

#include <Rcpp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <unordered_set>
#include <vector>

#include "r_lazy_text.h"

namespace {

// The rows, from 1, whose offsets pass `test`.
template <typename Test>
std::vector<int> which(R_xlen_t size, Test test) {
  std::vector<int> rows;
  for (R_xlen_t i = 0; i < size; ++i) {
    if (test(i)) rows.push_back(static_cast<int>(i + 1));
  }
  return rows;
}

constexpr std::size_t kMostSortedGroups = 1000;

// Whether each group's rows are together, and its keys never fall, as in most files.
bool is_sorted(const int* key, const SEXP* group, R_xlen_t size) {
  std::unordered_set<SEXP> left;
  for (R_xlen_t i = 1; i < size; ++i) {
    if (group[i] == group[i - 1]) {
      if (key[i] < key[i - 1]) return false;
    } else if (!left.insert(group[i - 1]).second || left.size() > kMostSortedGroups) {
      return false;
    }
  }
  return size == 0 || left.count(group[size - 1]) == 0;
}

}  // namespace

// which(x < lowest | x > highest)
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_which_outside(SEXP x, double lowest, double highest) {
  const auto outside = [=](double value) { return value < lowest || value > highest; };
  if (TYPEOF(x) == INTSXP) {
    return which(XLENGTH(x), [=, at = INTEGER(x), na = NA_INTEGER](R_xlen_t i) {
      return at[i] != na && outside(at[i]);
    });
  }
  const Rcpp::NumericVector doubles(x);
  return which(doubles.size(), [=, at = doubles.begin()](R_xlen_t i) { return outside(at[i]); });
}

// which(is.na(x)), for text or numbers. A lazy vector stays so.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_which_na(SEXP x) {
  const R_xlen_t size = Rf_xlength(x);
  if (TYPEOF(x) == STRSXP) {
    return which(size, [text = pgsbayes::TextColumn(x)](R_xlen_t i) { return text.is_na(i); });
  }
  if (TYPEOF(x) == REALSXP)
    return which(size, [at = REAL(x)](R_xlen_t i) { return std::isnan(at[i]); });
  return which(size, [at = INTEGER(x), na = NA_INTEGER](R_xlen_t i) { return at[i] == na; });
}

// which(x %in% words) for a few ASCII words, by the strings' addresses alone.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_which_among(const Rcpp::CharacterVector& x,
                                 const Rcpp::CharacterVector& words) {
  const std::unordered_set<SEXP> known(STRING_PTR_RO(words), STRING_PTR_RO(words) + words.size());
  std::array<bool, 4093> may_be_known{};
  const auto slot = [&](SEXP string) -> bool& {
    return may_be_known[reinterpret_cast<std::uintptr_t>(string) % may_be_known.size()];
  };
  for (SEXP word : known) slot(word) = true;
  return which(x.size(), [&, at = STRING_PTR_RO(x)](R_xlen_t i) {
    return slot(at[i]) && known.count(at[i]) > 0;
  });
}

// which(a == b), for text in one encoding.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_which_same(const Rcpp::CharacterVector& a, const Rcpp::CharacterVector& b) {
  return which(std::min(a.size(), b.size()),
               [x = STRING_PTR_RO(a), y = STRING_PTR_RO(b)](R_xlen_t i) {
                 return x[i] == y[i] && x[i] != NA_STRING;
               });
}

// The rows whose key, other than NA, may occur again in their group. It errs towards too many.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_which_repeated(const Rcpp::IntegerVector& keys,
                                    const Rcpp::CharacterVector& groups) {
  const int* key = keys.begin();
  const SEXP* group = groups.size() == keys.size() ? STRING_PTR_RO(groups) : nullptr;
  if (const R_xlen_t size = keys.size(); group != nullptr && is_sorted(key, group, size)) {
    const auto repeats = [=](R_xlen_t i) { return i > 0 && i < size && key[i] == key[i - 1]; };
    return which(
        size, [=](R_xlen_t i) { return (repeats(i) || repeats(i + 1)) && key[i] != NA_INTEGER; });
  }
  std::vector<int> rows;
  rows.reserve(keys.size());
  for (int row = 0, count = static_cast<int>(keys.size()); row < count; ++row) {
    if (key[row] != NA_INTEGER) rows.push_back(row);
  }
  // Each round clears the rows that have a bit of a hash table to themselves.
  for (const std::uint64_t salt : {0x9E3779B97F4A7C15U, 0xD6E8FEB86659FD93U, 0xC2B2AE3D27D4EB4FU}) {
    const std::uint64_t bits = 8 * rows.size() + 64;
    const auto slot = [&](int row) {
      std::uint64_t hash = group ? reinterpret_cast<std::uintptr_t>(group[row]) * salt : 0;
      hash = (hash + static_cast<std::uint64_t>(key[row])) * salt;
      hash = (hash ^ (hash >> 29)) * salt;
      return ((hash >> 32) * bits) >> 32;
    };
    std::vector<std::uint64_t> once(bits / 64 + 1), twice(once);
    for (const int row : rows) {
      const std::uint64_t at = slot(row), bit = std::uint64_t{1} << (at % 64);
      twice[at / 64] |= once[at / 64] & bit;
      once[at / 64] |= bit;
    }
    std::size_t kept = 0;
    for (const int row : rows) {
      const std::uint64_t at = slot(row);
      rows[kept] = row;
      kept += (twice[at / 64] >> (at % 64)) & 1;
    }
    rows.resize(kept);
  }
  for (int& row : rows) ++row;
  return rows;
}

// unique() for text with few distinct values, without its hash table of twice the input's length.
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector cpp_distinct_text(const Rcpp::CharacterVector& text) {
  const SEXP* strings = STRING_PTR_RO(text);
  std::unordered_set<SEXP> seen;
  std::vector<SEXP> distinct;
  std::array<SEXP, 251> recent{};
  std::for_each(strings, strings + text.size(), [&](SEXP string) {
    SEXP& slot = recent[reinterpret_cast<std::uintptr_t>(string) % recent.size()];
    if (slot != string && seen.insert(string).second) distinct.push_back(string);
    slot = string;
  });
  Rcpp::CharacterVector result(distinct.size());
  for (R_xlen_t i = 0; i < result.size(); ++i) SET_STRING_ELT(result, i, distinct[i]);
  return result;
}
