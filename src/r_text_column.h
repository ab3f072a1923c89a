#pragma once

#include <Rcpp.h>

#include <cstddef>
#include <string_view>

#include "r_glue.h"
#include "support/error.h"

namespace pgsbayes {

// The strings of a character vector, while it lives and is not changed.
class TextColumn {
 public:
  explicit TextColumn(SEXP strings) : size_(Rf_xlength(strings)) {
    if (TYPEOF(strings) != STRSXP) throw Error("Expected a character vector.");
    strings_ = STRING_PTR_RO(strings);
  }
  std::size_t size() const { return size_; }
  // Empty for NA.
  std::string_view operator[](std::size_t row) const { return text_of(strings_[row]); }

 private:
  std::size_t size_;
  const SEXP* strings_;
};

}  // namespace pgsbayes
