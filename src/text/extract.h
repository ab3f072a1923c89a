#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "support/parallel.h"

namespace pgsbayes {

struct TableShape {
  std::size_t header_line = 0;  // From 1, or 0 if there is none.
  std::size_t width = 0;
  char delimiter = '\t';
  std::vector<std::string> missing;  // The spellings of a missing value.
};

struct ColumnRequest {
  std::size_t field = 0;
  std::string format_key;  // In a VCF, the part of a sample's field to take.
  std::string output;
  bool zero_underflow = false;  // One 1e-500 would make fread() take its whole column as text.
};

struct Extracted {
  std::size_t rows = 0;
  bool ends_in_newline = true;
};

// Checks every row's width, and appends each requested column to its own file, one bare value a
// line. fread() can then parse a column at a time, and meets none of the forms that it misreads.
Extracted extract_columns(const std::string& path, const TableShape& shape,
                          const std::vector<ColumnRequest>& columns, const Workers& workers);

}  // namespace pgsbayes
