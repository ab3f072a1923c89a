#pragma once

#include "support/parallel.h"
#include "text/rows.h"

namespace pgsbayes {

// Checks every row's width, and appends the requested columns to `table`. Returns whether the file
// ends in a line end.
bool extract_columns(const TableFile& file, const Workers& workers, Table& table);

}  // namespace pgsbayes
