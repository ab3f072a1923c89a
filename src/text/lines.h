#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "support/input_stream.h"

namespace pgsbayes {

// A text file as blocks of whole lines.
class LineBlocks {
 public:
  LineBlocks(const std::string& path, std::size_t block_bytes);
  // Leaves `block` empty at the end of the file. Only the last line can lack its "\n".
  void next(std::string& block);
  double progress() const { return stream_.progress(); }

 private:
  InputStream stream_;
  std::size_t block_bytes_;
  std::string rest_;
  bool seen_newline_ = false, returns_only_ = false;
};

// Removes the first line from `text`, and gives it without its line end or byte-order mark.
std::string_view take_line(std::string_view& text);

// A first field of #NA or #N/A is a missing value, not a comment.
bool is_comment(std::string_view line, std::string_view mark);

// Spreadsheets save an empty row as its delimiters.
bool is_empty_row(std::string_view line);

}  // namespace pgsbayes
