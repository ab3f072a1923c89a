#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "support/parallel.h"

namespace pgsbayes {

// Appends the lines of the rows from `first` to before `last`. Any thread may call it.
using PrintRows = std::function<void(std::size_t first, std::size_t last, std::string& text)>;

// Writes `header` and then the rows, as gzip if `compress`. A failed write is an Error.
void write_rows(const std::string& path, const std::string& header, std::size_t rows,
                const PrintRows& print, bool compress, const Workers& workers);

}  // namespace pgsbayes
