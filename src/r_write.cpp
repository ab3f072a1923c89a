#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "r_glue.h"
#include "r_lazy_text.h"
#include "support/error.h"
#include "text/fields.h"
#include "text/numbers.h"
#include "text/write.h"

namespace {

// One vector's share of each row, which any thread may print.
class Part {
 public:
  Part(const Rcpp::List& part, const pgsbayes::MissingWords& missing, std::size_t rows)
      : name_(Rcpp::as<std::string>(part["name"])),
        prefix_(Rcpp::as<std::string>(part["prefix"])),
        absent_(Rcpp::as<std::string>(part["absent"])),
        missing_(missing) {
    SEXP values = part["values"];
    if (static_cast<std::size_t>(Rf_xlength(values)) != rows) {
      throw pgsbayes::Error("`weights$" + name_ + "` must have one value for each row.");
    }
    is_flag_ = TYPEOF(values) == LGLSXP;
    if (TYPEOF(values) == REALSXP) {
      doubles_ = REAL(values);
    } else if (TYPEOF(values) == INTSXP || is_flag_) {
      integers_ = INTEGER(values);
    } else {
      text_.emplace(values);
    }
  }

  void print(std::size_t row, std::string& out) const {
    if (!prefix_.empty()) out.append(prefix_);
    if (!print_value(row, out)) out.append(absent_);
  }

 private:
  bool print_value(std::size_t row, std::string& out) const {
    if (text_) return print_text((*text_)[row], row, out);
    if (doubles_ != nullptr ? std::isnan(doubles_[row]) : integers_[row] == NA_INTEGER)
      return false;
    if (is_flag_) {
      out.append(integers_[row] != 0 ? "TRUE" : "FALSE");
    } else {
      pgsbayes::print_number(doubles_ != nullptr ? doubles_[row] : integers_[row], out);
    }
    return true;
  }

  // The format has no quoting, so text that would break a row is refused rather than changed.
  bool print_text(std::string_view text, std::size_t row, std::string& out) const {
    if (missing_.has(text)) return false;
    const auto breaks_row = [](char c) { return c == '\t' || c == '\r' || c == '\n'; };
    if (text[0] == '#' || text[0] == '"' || std::any_of(text.begin(), text.end(), breaks_row)) {
      throw pgsbayes::Error("a scoring file cannot hold row " + std::to_string(row + 1) +
                            " of `weights$" + name_ +
                            "`, which has a tab or a line end, or begins with # or a quote.");
    }
    text.size() == 1 ? out.push_back(text[0]) : void(out.append(text));
    return true;
  }

  std::string name_, prefix_, absent_;
  const pgsbayes::MissingWords& missing_;
  std::optional<pgsbayes::TextColumn> text_;
  const double* doubles_ = nullptr;
  const int* integers_ = nullptr;
  bool is_flag_ = false;
};

}  // namespace

// Each of `columns` is a list of parts, which semicolons join. A part has `values` and their
// `name`, a `prefix`, and the text for an `absent` value.
// [[Rcpp::export(rng = false)]]
void cpp_write_table(const std::string& path, const std::string& header, const Rcpp::List& columns,
                     int rows, const std::vector<std::string>& missing_words, bool compress,
                     const Rcpp::List& workers) {
  const pgsbayes::MissingWords missing(missing_words);
  std::vector<Part> parts;
  std::string ends;
  for (const Rcpp::List column : columns) {
    for (const Rcpp::List part : column) parts.emplace_back(part, missing, rows);
    ends.append(column.size() - 1, ';').push_back('\t');
  }
  ends.back() = '\n';
  const auto print = [&](std::size_t first, std::size_t last, std::string& text) {
    for (std::size_t row = first; row < last; ++row) {
      const char* end = ends.data();
      for (const Part& part : parts) {
        part.print(row, text);
        text.push_back(*end++);
      }
    }
  };
  pgsbayes::write_rows(path, header, rows, print, compress, pgsbayes::as_workers(workers));
}
