#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/input_stream.h"

namespace pgsbayes {

// The lines of a plain or compressed text file, however they end.
class LineReader {
 public:
  explicit LineReader(InputStream stream) : stream_(std::move(stream)) {}

  // The line lasts until the next call, and has no line break or byte order mark.
  bool next(std::string_view& line);
  std::uint64_t number() const { return number_; }
  // Of the lines so far, with their breaks.
  std::uint64_t bytes() const { return dropped_ + begin_; }
  bool lacks_break() const { return lacks_break_; }
  double progress() const { return stream_.progress(); }
  // Throws an error that names the file and the line.
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  bool refill();

  InputStream stream_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::uint64_t dropped_ = 0, number_ = 0;
  bool lacks_break_ = false;
};

// A title above a table takes no more lines than this.
constexpr std::uint64_t kMostTitleLines = 50;

// The rows of a table, as PLINK writes it or as R or a spreadsheet saved it again.
class FieldReader {
 public:
  explicit FieldReader(const std::string& path) : lines_(InputStream(path)) {}

  // Moves to the next row that is not blank, and splits it at runs of tabs and spaces. Its fields
  // have no quotes, and last until the next call.
  bool next();
  const std::vector<std::string_view>& fields() const { return fields_; }

  // Splits the row at tabs, semicolons or commas, if that is what gives it `width` fields.
  bool fit(std::size_t width);
  // As fit(), but fails where that is false.
  void require(std::size_t width);
  // Splits a row of names at the separator that follows the first.
  void split_as_header();

  std::uint64_t number() const { return lines_.number(); }
  double progress() const { return lines_.progress(); }
  [[noreturn]] void fail(const std::string& problem) const { lines_.fail(problem); }

 private:
  void split_at_blanks();
  void split(char separator);

  LineReader lines_;
  std::string_view line_;
  std::vector<std::string_view> fields_;
};

// The ID in a field. R saves 100000 as 1e+05, and a spreadsheet rounds a long one to 1.23E+11.
std::string person_id(std::string_view field, const FieldReader& lines);

// Whatever the locale.
std::string upper_case(std::string_view text);

inline bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

// Reads a whole field as a number, in any notation that R or PLINK writes.
bool parse_number(std::string_view text, double& value);

// As parse_number. A negative position is PLINK's mark for an unknown one. 1.000 and
// 1.23E+08 are a spreadsheet's work, and no positions.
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

// Whether an INFO field has PLINK's flag for a REF allele that is only a guess.
bool is_provisional(std::string_view info);

// A short, printable excerpt of a file's text for an error message, in quotes.
std::string excerpt(std::string_view text);

}  // namespace pgsbayes
