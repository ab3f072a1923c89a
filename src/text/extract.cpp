#include "text/extract.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <string_view>

#include "support/error.h"
#include "text/fields.h"
#include "text/lines.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 22;
constexpr std::size_t kFormatField = 8;

// Whether a number ends in an exponent of -300 or less.
bool underflows(std::string_view value) {
  const std::size_t minus = value.find_last_not_of("0123456789");
  if (minus == std::string_view::npos || minus == 0 || value[minus] != '-') return false;
  const std::string_view digits = value.substr(minus + 1);
  return (value[minus - 1] == 'e' || value[minus - 1] == 'E') && digits.size() >= 3 &&
         digits[0] >= (digits.size() == 3 ? '3' : '1');
}

class Extractor {
 public:
  Extractor(const std::string& path, const TableShape& shape,
            const std::vector<ColumnRequest>& columns)
      : path_(path), shape_(shape), columns_(columns), buffers_(columns.size()) {
    for (const ColumnRequest& column : columns) {
      outputs_.emplace_back(column.output, std::ios::binary | std::ios::app);
    }
    for (const std::string& word : shape.missing) {
      starts_missing_[static_cast<unsigned char>(word[0])] = true;
    }
  }

  void add_block(std::string_view block) {
    result_.ends_in_newline = block.back() == '\n';
    while (!block.empty()) {
      const std::string_view line = take_line(block);
      unfinished_ = block.empty() && !result_.ends_in_newline;
      add_line(line);
    }
    flush();
  }

  Extracted finish() const {
    if (!open_row_.empty()) refuse_row();
    return result_;
  }

 private:
  void add_line(std::string_view line) {
    if (++line_ == shape_.header_line) header_ = line;
    if (!open_row_.empty()) {
      // A stray quote must not swallow the rows after it.
      const std::string_view quoted = line.substr(0, line.find('"'));
      split_fields(quoted, shape_.delimiter, fields_);
      if (fields_.size() + 1 >= shape_.width && fields_.size() > 1) refuse_row();
      line = open_row_.append(" ").append(line);
    } else if (line_ <= shape_.header_line || is_comment(line) || is_empty_row(line) ||
               line == header_) {  // Files joined with cat repeat their header.
      return;
    } else {
      row_line_ = line_;
    }
    if (!split_fields(line, shape_.delimiter, fields_)) {
      // A quoted cell may hold line breaks.
      if (open_row_.empty()) open_row_ = line;
      return;
    }
    // A row that was added by hand may have spaces for its tabs.
    if (fields_.size() == 1 && shape_.delimiter == '\t') split_fields(line, kBlanks, fields_);
    while (fields_.size() > shape_.width && fields_.back().empty()) fields_.pop_back();
    if (fields_.size() != shape_.width) refuse_row();
    add_row();
    open_row_.clear();
  }

  [[noreturn]] void refuse_row() const {
    const std::string where = "Line " + std::to_string(row_line_) + " of '" + path_ + "' has ";
    if (!open_row_.empty()) throw Error(where + "a quote that does not close within its row.");
    const std::size_t found = fields_.size();
    const bool cut = unfinished_ && found < shape_.width;
    throw Error(
        where + std::to_string(found) + (found == 1 ? " field" : " fields") +
        ", but the table has " + std::to_string(shape_.width) + " columns. " +
        (cut ? "The file seems truncated: download it again." : "Mend or remove this ragged row."));
  }

  void add_row() {
    ++result_.rows;
    sample_field_ = 0;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const ColumnRequest& column = columns_[i];
      std::string_view value =
          column.format_key.empty() ? fields_[column.field] : format_value(column);
      if (column.zero_underflow && underflows(value)) value = "0";
      buffers_[i].append(is_missing(value) ? "NA" : value).push_back('\n');
    }
  }

  std::string_view format_value(const ColumnRequest& column) {
    if (sample_field_ != column.field) {
      sample_field_ = column.field;
      split_fields(fields_[kFormatField], ':', keys_);
      split_fields(fields_[column.field], ':', values_);
    }
    const auto index = static_cast<std::size_t>(
        std::find(keys_.begin(), keys_.end(), column.format_key) - keys_.begin());
    return index < std::min(keys_.size(), values_.size()) ? values_[index] : std::string_view();
  }

  bool is_missing(std::string_view value) const {
    if (value.empty()) return true;
    // Many numbers begin as "-nan" does, and none of the spellings ends in a digit.
    if (value.back() >= '0' && value.back() <= '9') return false;
    return starts_missing_[static_cast<unsigned char>(value[0])] &&
           std::find(shape_.missing.begin(), shape_.missing.end(), value) != shape_.missing.end();
  }

  void flush() {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (!(outputs_[i] << buffers_[i]).flush()) {
        throw Error("Cannot write '" + columns_[i].output + "'. Is the temporary folder full?");
      }
      buffers_[i].clear();
    }
  }

  const std::string& path_;
  const TableShape& shape_;
  const std::vector<ColumnRequest>& columns_;
  std::vector<std::string> buffers_;
  std::vector<std::ofstream> outputs_;
  std::array<bool, 256> starts_missing_{};
  std::string header_, open_row_;
  Fields fields_, keys_, values_;
  bool unfinished_ = false;
  std::size_t line_ = 0, row_line_ = 0, sample_field_ = 0;
  Extracted result_;
};

}  // namespace

Extracted extract_columns(const std::string& path, const TableShape& shape,
                          const std::vector<ColumnRequest>& columns, const Workers& workers) {
  LineBlocks blocks(path, kBlockBytes);
  Extractor extractor(path, shape, columns);
  std::string current, upcoming;
  blocks.next(current);
  while (!current.empty()) {
    // One block is split while the next is decompressed.
    parallel_for(2, Workers{workers.threads}, [&](std::size_t task, std::size_t /*worker*/) {
      task == 0 ? blocks.next(upcoming) : extractor.add_block(current);
    });
    current.swap(upcoming);
    workers.poll(blocks.progress());
  }
  return extractor.finish();
}

}  // namespace pgsbayes
