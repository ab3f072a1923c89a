#pragma once

#include <Rcpp.h>

#include <algorithm>
#include <string_view>

#include "genotypes/tables.h"
#include "r_glue.h"

namespace pgsbayes {

// Unknown text is NA. R strings end at a zero byte, which only a corrupt file has.
inline SEXP as_r_text(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  if (text.empty()) return NA_STRING;
  return Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8);
}

// Takes the result of typed_variants() in R, in which a column may be null.
inline VariantTable as_variant_table(const Rcpp::List& table) {
  const auto texts = [&](const char* name) {
    SEXP column = table[name];
    return Rf_isNull(column) ? nullptr : STRING_PTR_RO(column);
  };
  const auto at = [](const SEXP* column, int k) {
    return column == nullptr ? std::string_view() : text_of(column[k]);
  };
  const SEXP *id = texts("id"), *chr = texts("chr"), *counted = texts("effect_allele"),
             *other = texts("other_allele");
  SEXP pos = table["pos"], cm = table["cm"], is_ref = table["other_is_ref"];
  VariantTable variants;
  for (int k = 0, count = table["count"]; k < count; ++k) {
    variants.push_back({at(chr, k), pos == R_NilValue ? -1 : std::max(INTEGER_ELT(pos, k), -1),
                        at(id, k), at(counted, k), at(other, k),
                        cm == R_NilValue ? 0 : REAL_ELT(cm, k),
                        is_ref != R_NilValue && LOGICAL_ELT(is_ref, k) == 1});
    if (k == 1000) variants.reserve_times(count / 900.0);
  }
  return variants;
}

}  // namespace pgsbayes
