#include <Rcpp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "genotypes/chromosomes.h"
#include "r_glue.h"
#include "r_lazy_text.h"
#include "text/extract.h"
#include "text/fields.h"
#include "text/lines.h"
#include "text/numbers.h"

namespace {

constexpr std::size_t kSmallBlock = std::size_t{1} << 16;

SEXP as_r_string(std::string_view text) {
  return Rf_mkCharLenCE(text.empty() ? "" : text.data(), static_cast<int>(text.size()), CE_UTF8);
}

SEXP or_na(std::string_view text) { return text.empty() ? NA_STRING : as_r_string(text); }

// Makes R strings of values that recur, looking up the short ones by their bytes.
SEXP wrap_lines(std::string_view lines, std::size_t count) {
  struct Known {
    std::uint64_t bytes = 0;
    SEXP string = NA_STRING;
  };
  std::array<Known, 1024> known;
  const Rcpp::CharacterVector strings(static_cast<R_xlen_t>(count));
  const char* at = lines.data();
  for (R_xlen_t row = 0; row < static_cast<R_xlen_t>(count); ++row, ++at) {
    const char* const first = at;
    std::uint64_t bytes = 0;
    for (; *at != '\n'; ++at) bytes = bytes << 8 | static_cast<unsigned char>(*at);
    const std::string_view text(first, at - first);
    Known& slot = known[(bytes * 0x9E3779B97F4A7C15U) >> 54];
    if (text.size() > sizeof(bytes)) {
      SET_STRING_ELT(strings, row, as_r_string(text));
      continue;
    }
    if (slot.bytes != bytes) slot = {bytes, or_na(text)};
    SET_STRING_ELT(strings, row, slot.string);
  }
  return strings;
}

template <typename Vector, typename Value>
SEXP wrap_values(const std::vector<double>& numbers, Value na) {
  auto values = pgsbayes::large_vector<Vector>(numbers.size());
  std::transform(numbers.begin(), numbers.end(), values.begin(),
                 [=](double x) { return std::isnan(x) ? na : static_cast<Value>(x); });
  return values;
}

bool fits_integer(double x) {
  return std::abs(x) <= std::numeric_limits<int>::max() ? x == static_cast<int>(x) : std::isnan(x);
}

Rcpp::List wrap_numbers(const pgsbayes::Column& column, bool prefer_integers) {
  const std::vector<double>& numbers = column.numbers;
  const bool whole = prefer_integers && std::all_of(numbers.begin(), numbers.end(),
                                                    [](double x) { return fits_integer(x); });
  const Rcpp::RObject values = whole ? wrap_values<Rcpp::IntegerVector>(numbers, NA_INTEGER)
                                     : wrap_values<Rcpp::NumericVector>(numbers, NA_REAL);
  Rcpp::IntegerVector rows(column.odd_rows.size());
  std::transform(column.odd_rows.begin(), column.odd_rows.end(), rows.begin(),
                 [](std::size_t row) { return static_cast<int>(row + 1); });
  const Rcpp::RObject text =
      pgsbayes::lazy_lines({column.lines.data(), column.lines.size()}, column.odd_rows.size());
  return Rcpp::List::create(Rcpp::Named("values") = values, Rcpp::Named("odd_rows") = rows,
                            Rcpp::Named("odd_text") = text);
}

bool is_number(const std::string& type) { return type == "number" || type == "integer"; }

pgsbayes::TableFile as_table_file(const Rcpp::List& file, const std::vector<std::string>& types) {
  pgsbayes::TableFile input;
  input.path = Rcpp::as<std::string>(file["path"]);
  input.header_line = Rcpp::as<std::size_t>(file["header_line"]);
  input.width = Rcpp::as<std::size_t>(file["width"]);
  input.delimiter = Rcpp::as<std::string>(file["delimiter"])[0];
  input.comment_mark = Rcpp::as<std::string>(file["comment_mark"]);
  const auto keys = Rcpp::as<std::vector<std::string>>(file["request_keys"]);
  for (const Rcpp::IntegerVector fields : Rcpp::List(file["requests"])) {
    const std::size_t i = input.requests.size();
    const std::vector<std::uint32_t> offsets = pgsbayes::as_offsets(fields, input.width);
    input.requests.push_back(
        {{offsets.begin(), offsets.end()}, keys.at(i), is_number(types.at(i))});
  }
  return input;
}

}  // namespace

// The first lines of a file, until `rows` of them are neither empty nor comments.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_head_lines(const std::string& path, int rows, const std::string& comment_mark) {
  std::vector<std::string> lines;
  std::vector<bool> is_row;
  pgsbayes::LineBlocks blocks(path, kSmallBlock);
  std::string block;
  for (std::string_view rest; rows > 0; rows -= static_cast<int>(is_row.back())) {
    if (rest.empty()) {
      blocks.next(block);
      if (block.empty()) break;
      rest = block;
    }
    const std::string_view line = pgsbayes::take_line(rest);
    lines.emplace_back(pgsbayes::is_empty_row(line) ? std::string_view() : line);
    is_row.push_back(!lines.back().empty() && !pgsbayes::is_comment(line, comment_mark));
  }
  return Rcpp::List::create(Rcpp::Named("text") = lines, Rcpp::Named("is_row") = is_row);
}

// An empty `delimiter` stands for runs of spaces and tabs.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_split_fields(const std::vector<std::string>& lines, const std::string& delimiter) {
  Rcpp::List rows(lines.size());
  pgsbayes::Fields fields;
  for (R_xlen_t i = 0; i < rows.size(); ++i) {
    pgsbayes::split_fields(lines[i], delimiter[0], fields);
    Rcpp::CharacterVector row(fields.size());
    for (R_xlen_t j = 0; j < row.size(); ++j) SET_STRING_ELT(row, j, as_r_string(fields[j]));
    rows[i] = row;
  }
  return rows;
}

// Reads the files as one table, for load_columns(). Each file has every column's fields in
// `requests`, and its FORMAT key in `request_keys`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_extract_columns(const Rcpp::List& files, const std::vector<std::string>& types,
                               const std::string& decimal, const std::vector<std::string>& missing,
                               const Rcpp::List& workers) {
  pgsbayes::Table table;
  bool complete = true;
  for (const Rcpp::List file : files) {
    pgsbayes::TableFile input = as_table_file(file, types);
    input.decimal = decimal[0];
    input.missing = pgsbayes::MissingWords(missing);
    complete = pgsbayes::extract_columns(input, pgsbayes::as_workers(workers), table) && complete;
  }
  Rcpp::List columns(types.size());
  for (R_xlen_t i = 0; i < columns.size(); ++i) {
    // Moved out, so that each column is freed before the next is copied.
    const pgsbayes::Column column = std::move(table.columns[i]);
    const std::string_view lines(column.lines.data(), column.lines.size());
    if (is_number(types[i])) {
      columns[i] = wrap_numbers(column, types[i] == "integer");
    } else {
      columns[i] = (types[i] == "lazy" ? pgsbayes::lazy_lines : wrap_lines)(lines, table.rows);
    }
  }
  return Rcpp::List::create(Rcpp::Named("rows") = static_cast<double>(table.rows),
                            Rcpp::Named("complete") = complete, Rcpp::Named("columns") = columns);
}

// Text that is no plain number gives NaN, and missing text NA.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_plain_numbers(SEXP strings, const std::string& decimal) {
  const pgsbayes::TextColumn text(strings);
  auto numbers = pgsbayes::large_vector<Rcpp::NumericVector>(text.size());
  std::size_t row = 0;
  for (double& number : numbers) {
    const std::string_view value = text[row++];
    number = value.empty() ? NA_REAL : pgsbayes::parse_plain_number(value, decimal[0]);
  }
  return numbers;
}

// The value of `key` in texts such as "a=1;b=2", or NULL if none has it.
// [[Rcpp::export(rng = false)]]
SEXP cpp_tagged_values(SEXP strings, const std::string& key) {
  const pgsbayes::TextColumn text(strings);
  std::string lines;
  for (std::size_t row = 0; row < text.size(); ++row) {
    lines.append(pgsbayes::tagged_value(text[row], key)).push_back('\n');
  }
  return lines.size() == text.size() ? R_NilValue : pgsbayes::lazy_lines(lines, text.size());
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_unpack_ids(SEXP ids) {
  const pgsbayes::TextColumn text(ids);
  const R_xlen_t count = Rf_xlength(ids);
  Rcpp::CharacterVector chr(count), first(count), second(count);
  Rcpp::IntegerVector pos(count);
  for (R_xlen_t i = 0; i < count; ++i) {
    const auto id = pgsbayes::unpack_id(text[i]).value_or(pgsbayes::PackedId{});
    pos[i] = id.chr.empty() ? NA_INTEGER : id.pos;
    SET_STRING_ELT(chr, i, or_na(id.chr));
    SET_STRING_ELT(first, i, or_na(id.first_allele));
    SET_STRING_ELT(second, i, or_na(id.second_allele));
  }
  return Rcpp::List::create(Rcpp::Named("chr") = chr, Rcpp::Named("pos") = pos,
                            Rcpp::Named("ref") = first, Rcpp::Named("alt") = second);
}

// The `label`, `name` and `key` of each spelling, and whether it `is_par`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_spell_chromosomes(SEXP spellings) {
  const pgsbayes::TextColumn text(spellings);
  const R_xlen_t count = Rf_xlength(spellings);
  Rcpp::CharacterVector label(count), name(count), key(count);
  Rcpp::LogicalVector is_par(count);
  for (R_xlen_t i = 0; i < count; ++i) {
    const std::string plain = pgsbayes::chromosome_name(text[i]);
    SET_STRING_ELT(label, i, or_na(pgsbayes::chromosome_label(text[i])));
    SET_STRING_ELT(name, i, or_na(plain));
    SET_STRING_ELT(key, i, or_na(pgsbayes::chromosome_key(plain)));
    is_par[i] = static_cast<int>(pgsbayes::is_pseudoautosomal(text[i]));
  }
  return Rcpp::List::create(Rcpp::Named("label") = label, Rcpp::Named("name") = name,
                            Rcpp::Named("key") = key, Rcpp::Named("is_par") = is_par);
}
