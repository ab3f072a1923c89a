#include <Rcpp.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "r_glue.h"
#include "r_lazy_text.h"
#include "text/extract.h"
#include "text/fields.h"
#include "text/lines.h"

namespace {

constexpr std::size_t kSmallBlock = std::size_t{1} << 16;

SEXP as_r_string(std::string_view text) {
  return Rf_mkCharLenCE(text.empty() ? "" : text.data(), static_cast<int>(text.size()), CE_UTF8);
}

// Calls `visit(line)` until it returns false.
template <typename Visit>
void for_each_line(const std::string& path, Visit visit) {
  pgsbayes::LineBlocks blocks(path, kSmallBlock);
  std::string block;
  for (blocks.next(block); !block.empty(); blocks.next(block)) {
    for (std::string_view rest = block; !rest.empty();) {
      if (!visit(pgsbayes::take_line(rest))) return;
    }
  }
}

}  // namespace

// The first lines of a file, until `rows` of them are neither empty nor comments.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_head_lines(const std::string& path, int rows) {
  std::vector<std::string> lines;
  std::vector<bool> is_row;
  for_each_line(path, [&](std::string_view line) {
    lines.emplace_back(pgsbayes::is_empty_row(line) ? std::string_view() : line);
    is_row.push_back(!lines.back().empty() && !pgsbayes::is_comment(line));
    return !is_row.back() || --rows > 0;
  });
  return Rcpp::List::create(Rcpp::Named("text") = lines, Rcpp::Named("is_row") = is_row);
}

// The lines numbered `rows`, which must increase.
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector cpp_pick_lines(const std::string& path, const Rcpp::IntegerVector& rows) {
  Rcpp::CharacterVector picked(rows.size());
  const R_xlen_t count = rows.size();
  R_xlen_t next = 0;
  int number = 0;
  for_each_line(path, [&](std::string_view line) {
    if (next < count && ++number == rows[next]) SET_STRING_ELT(picked, next++, as_r_string(line));
    return next < count;
  });
  return picked;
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

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_extract_columns(const Rcpp::List& file, const Rcpp::IntegerVector& fields,
                               const std::vector<std::string>& format_keys,
                               const std::vector<std::string>& outputs,
                               const std::vector<bool>& zero_underflow,
                               const std::vector<std::string>& missing, const Rcpp::List& workers) {
  const pgsbayes::TableShape shape{Rcpp::as<std::size_t>(file["header_line"]),
                                   Rcpp::as<std::size_t>(file["width"]),
                                   Rcpp::as<std::string>(file["delimiter"])[0], missing};
  std::vector<pgsbayes::ColumnRequest> columns;
  for (const std::size_t field : pgsbayes::as_offsets(fields, shape.width)) {
    const std::size_t i = columns.size();
    columns.push_back({field, format_keys.at(i), outputs.at(i), zero_underflow.at(i)});
  }
  const pgsbayes::Extracted result = pgsbayes::extract_columns(
      Rcpp::as<std::string>(file["path"]), shape, columns, pgsbayes::as_workers(workers));
  return Rcpp::List::create(Rcpp::Named("rows") = static_cast<double>(result.rows),
                            Rcpp::Named("ends_in_newline") = result.ends_in_newline);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_unpack_ids(SEXP ids) {
  const pgsbayes::TextColumn text(ids);
  const R_xlen_t count = Rf_xlength(ids);
  Rcpp::CharacterVector chr(count), first(count), second(count);
  Rcpp::IntegerVector pos(count);
  const auto or_na = [](std::string_view part) {
    return part.empty() ? NA_STRING : as_r_string(part);
  };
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

// which(x < lowest | x > highest), without its three temporary vectors.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_which_outside(const Rcpp::NumericVector& x, double lowest, double highest) {
  std::vector<int> rows;
  int row = 0;
  for (const double value : x) {
    ++row;
    if (value < lowest || value > highest) rows.push_back(row);
  }
  return rows;
}

// The rows whose key, other than NA, may occur again in their group. It errs towards too many.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_which_repeated(const Rcpp::IntegerVector& keys,
                                    const Rcpp::CharacterVector& groups) {
  const int* key = keys.begin();
  const SEXP* group = groups.size() == keys.size() ? STRING_PTR_RO(groups) : nullptr;
  std::vector<int> rows;
  rows.reserve(keys.size());
  for (int row = 0, count = static_cast<int>(keys.size()); row < count; ++row) {
    if (key[row] != NA_INTEGER) rows.push_back(row);
  }
  // Each round clears the rows that have a bit of a hash table to themselves.
  for (const std::uint64_t salt : {0x9E3779B97F4A7C15U, 0xD6E8FEB86659FD93U, 0xC2B2AE3D27D4EB4FU}) {
    const std::uint64_t bits = 8 * rows.size() + 64;
    const auto slot = [&](int row) {
      std::uint64_t hash = group ? reinterpret_cast<std::uintptr_t>(group[row]) * salt : 0;
      hash = (hash + static_cast<std::uint64_t>(key[row])) * salt;
      hash = (hash ^ (hash >> 29)) * salt;
      return ((hash >> 32) * bits) >> 32;
    };
    std::vector<bool> once(bits), twice(bits);
    for (const int row : rows) (once[slot(row)] ? twice : once)[slot(row)] = true;
    rows.erase(std::remove_if(rows.begin(), rows.end(), [&](int row) { return !twice[slot(row)]; }),
               rows.end());
  }
  for (int& row : rows) ++row;
  return rows;
}

// unique() for text with few distinct values, without its hash table of twice the input's length.
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector cpp_distinct_text(const Rcpp::CharacterVector& text) {
  const SEXP* strings = STRING_PTR_RO(text);
  std::unordered_set<SEXP> seen;
  std::vector<SEXP> distinct;
  std::array<SEXP, 251> recent{};
  std::for_each(strings, strings + text.size(), [&](SEXP string) {
    SEXP& slot = recent[reinterpret_cast<std::uintptr_t>(string) % recent.size()];
    if (slot != string && seen.insert(string).second) distinct.push_back(string);
    slot = string;
  });
  Rcpp::CharacterVector result(distinct.size());
  for (R_xlen_t i = 0; i < result.size(); ++i) SET_STRING_ELT(result, i, distinct[i]);
  return result;
}
