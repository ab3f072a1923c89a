#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/input_stream.h"

namespace pgsbayes {

// The lines of a plain or compressed text file, split at runs of tabs and spaces.
class FieldReader {
 public:
  explicit FieldReader(const std::string& path) : stream_(path) {}

  // Moves to the next line that is not blank. Its fields last until the next call.
  bool next();
  const std::vector<std::string_view>& fields() const { return fields_; }
  double progress() const { return stream_.progress(); }
  // Throws an error that names the file and the line.
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  bool refill();

  InputStream stream_;
  std::vector<char> buffer_;
  // Whole lines lie in [begin_, lines_end_), and the start of another in [lines_end_, end_).
  std::size_t begin_ = 0, lines_end_ = 0, end_ = 0;
  std::uint64_t line_ = 0;
  std::vector<std::string_view> fields_;
};

// Reads a whole field as a number, in any notation that R or PLINK writes.
bool parse_number(std::string_view text, double& value);

// As parse_number. A negative position is PLINK's mark for an unknown one.
bool parse_position(std::string_view text, std::int32_t& position);

// Calls `use` on each piece of `text`, between separators.
template <typename Use>
void for_each_piece(std::string_view text, char separator, Use use) {
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    use(text.substr(0, end));
  }
}

// Which piece of `list` is `name`, or npos.
std::size_t position_in(std::string_view list, char separator, std::string_view name);

// A short, printable excerpt of a file's text for an error message, in quotes.
std::string excerpt(std::string_view text);

}  // namespace pgsbayes
