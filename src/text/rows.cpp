#include "text/rows.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/error.h"
#include "text/lines.h"
#include "text/numbers.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kFormatField = 8;

void add_text(std::vector<char>& lines, std::string_view value) {
  if (value.size() == 1) {
    lines.push_back(value[0]);
  } else {
    lines.insert(lines.end(), value.begin(), value.end());
  }
  const char line_end = '\n';
  lines.push_back(line_end);
}

}  // namespace

RowSplitter::RowSplitter(const TableFile& file, const std::string& header)
    : file_(file), header_(header) {
  table_.columns.resize(file.requests.size());
}

Place RowSplitter::split(std::string_view block, Place start) {
  place_ = std::move(start);
  table_.rows = 0;
  for (Column& column : table_.columns) {
    column.lines.clear();
    column.numbers.clear();
    column.odd_rows.clear();
  }
  const bool ends_in_newline = !block.empty() && block.back() == '\n';
  while (!block.empty()) {
    const std::string_view line = take_line(block);
    add_line(line, block.empty() && !ends_in_newline);
  }
  return place_;
}

void RowSplitter::add_line(std::string_view line, bool unfinished) {
  ++place_.line;
  if (!place_.open_row.empty()) {
    // A stray quote must not swallow the rows after it.
    split_fields(line.substr(0, line.find('"')), file_.delimiter, fields_);
    if (fields_.size() + 1 >= file_.width && fields_.size() > 1) check_closed(place_);
    line = place_.open_row.append(" ").append(line);
  } else if (is_comment(line, file_.comment_mark) || is_empty_row(line) || line == header_) {
    return;  // Files joined with cat repeat their header.
  } else {
    place_.row_line = place_.line;
  }
  if (!split_fields(line, file_.delimiter, fields_)) {
    if (place_.open_row.empty()) place_.open_row = line;
    return;
  }
  // A row that was added by hand may have spaces for its tabs.
  if (fields_.size() == 1 && file_.delimiter == '\t') split_fields(line, kBlanks, fields_);
  while (fields_.size() > file_.width && fields_.back().empty()) fields_.pop_back();
  if (fields_.size() != file_.width) refuse_width(unfinished);
  add_row();
  place_.open_row.clear();
}

void RowSplitter::add_row() {
  sample_field_ = 0;
  auto column = table_.columns.begin();
  for (const ColumnRequest& request : file_.requests) {
    std::string_view value =
        request.format_key.empty() ? fields_[request.fields[0]] : format_value(request);
    if (request.is_number) {
      const double number = parse_plain_number(value, file_.decimal);
      column->numbers.push_back(number);
      if (std::isnan(number) && !file_.missing.has(value)) {
        column->odd_rows.push_back(table_.rows);
        add_text(column->lines, value);
      }
    } else {
      bool missing = file_.missing.has(value);
      for (std::size_t k = 1; missing && k < request.fields.size(); ++k) {
        value = fields_[request.fields[k]];
        missing = file_.missing.has(value);
      }
      add_text(column->lines, missing ? std::string_view() : value);
    }
    ++column;
  }
  ++table_.rows;
}

std::string_view RowSplitter::format_value(const ColumnRequest& request) {
  if (sample_field_ != request.fields[0]) {
    sample_field_ = request.fields[0];
    split_fields(fields_[kFormatField], ':', keys_);
    split_fields(fields_[sample_field_], ':', values_);
  }
  const auto index = static_cast<std::size_t>(
      std::find(keys_.begin(), keys_.end(), request.format_key) - keys_.begin());
  return index < std::min(keys_.size(), values_.size()) ? values_[index] : std::string_view();
}

std::string RowSplitter::describe(const Place& place) const {
  return "Line " + std::to_string(place.row_line) + " of '" + file_.path + "' has ";
}

void RowSplitter::check_closed(const Place& place) const {
  if (place.open_row.empty()) return;
  throw Error(describe(place) + "a quote that does not close within its row.");
}

void RowSplitter::refuse_width(bool unfinished) const {
  check_closed(place_);
  const std::size_t found = fields_.size();
  const bool cut = unfinished && found < file_.width;
  throw Error(
      describe(place_) + std::to_string(found) + (found == 1 ? " field" : " fields") +
      ", but the table has " + std::to_string(file_.width) + " columns. " +
      (cut ? "The file seems truncated: download it again." : "Mend or remove this ragged row."));
}

}  // namespace pgsbayes
