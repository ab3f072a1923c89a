#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "text/fields.h"

namespace pgsbayes {

struct ColumnRequest {
  std::vector<std::size_t> fields;  // Each row gives the first of these that is not missing.
  std::string format_key;           // In a VCF, the part of a sample's field to take.
  bool is_number = false;
};

struct TableFile {
  std::string path;
  std::size_t header_line = 0;  // From 1, or 0 if there is none.
  std::size_t width = 0;
  char delimiter = '\t', decimal = '.';
  std::string comment_mark = "#";
  MissingWords missing;
  std::vector<ColumnRequest> requests;
};

// Text is `lines`, with an empty one for a missing value. `numbers` has NaN for a missing value,
// and in `odd_rows`, whose cells are no plain numbers and go into `lines`.
struct Column {
  std::vector<char> lines;
  std::vector<double> numbers;
  std::vector<std::size_t> odd_rows;
};

struct Table {
  std::size_t rows = 0;
  std::vector<Column> columns;
};

// How far a file has been split. A quoted cell may hold line breaks, and so leave its row open.
struct Place {
  std::size_t line = 0, row_line = 0;
  std::string open_row;
};

// Turns blocks of the lines below a header into the requested columns. Each thread needs its own.
class RowSplitter {
 public:
  RowSplitter(const TableFile& file, const std::string& header);
  // Replaces table() by the rows of `block`, which begins at `start`, and returns where it ends.
  Place split(std::string_view block, Place start);
  const Table& table() const { return table_; }
  void check_closed(const Place& place) const;

 private:
  void add_line(std::string_view line, bool unfinished);
  void add_row();
  std::string_view format_value(const ColumnRequest& request);
  [[noreturn]] void refuse_width(bool unfinished) const;
  std::string describe(const Place& place) const;

  const TableFile& file_;
  const std::string& header_;
  Fields fields_, keys_, values_;
  std::size_t sample_field_ = 0;
  Place place_;
  Table table_;
};

}  // namespace pgsbayes
