#pragma once

#include <Rcpp.h>

#include <cstddef>
#include <string_view>

#include "genotypes/tables.h"

namespace pgsbayes {

// Making ten million R strings takes longer than all the rest of reading a GWAS, and slows every
// garbage collection after it. So the readers' IDs are a lazy character vector: it holds the bytes,
// and makes an R string when R asks for one. Subsets stay lazy.
//
// TextColumn reads any character vector, and makes no R string for a lazy one. Build it on the main
// thread; then any thread may read it, while the vector lives and is not changed.
class TextColumn {
 public:
  explicit TextColumn(SEXP strings);
  std::size_t size() const { return size_; }
  // Empty for NA.
  std::string_view operator[](std::size_t row) const;
  bool is_na(std::size_t row) const {
    return starts_ != nullptr ? starts_[row] < 0 : strings_[row] == NA_STRING;
  }

 private:
  std::size_t size_;
  const SEXP* strings_ = nullptr;
  std::string_view bytes_;
  const double* starts_ = nullptr;
};

// A lazy vector of `count` lines, each with its "\n". An empty one is NA.
SEXP lazy_lines(std::string_view lines, std::size_t count);

// A lazy vector of `text`, in which empty text is NA. It is null if any has a line end or a zero
// byte.
SEXP try_lazy_text(const StringColumn& text);

}  // namespace pgsbayes
