#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <utility>

#include "genotypes/lines.h"
#include "match/join.h"
#include "r_glue.h"
#include "r_lazy_text.h"
#include "support/error.h"

namespace {

using pgsbayes::kNoKey;
using pgsbayes::text_of;
using pgsbayes::VariantTable;

// The order is that of `base_kinds` in R/alleles.R.
int allele_kind(std::string_view allele) {
  // Bases come in no order that a branch could predict.
  static constexpr auto kKinds = [] {
    std::array<std::uint8_t, 256> kinds{};
    for (std::uint8_t& kind : kinds) kind = 5;
    for (std::uint8_t base = 0; base < 4; ++base)
      kinds[static_cast<std::uint8_t>("ACGT"[base])] = base;
    return kinds;
  }();
  if (allele.size() != 1) return allele.empty() ? 4 : 5;
  return kKinds[static_cast<std::uint8_t>(allele[0])];
}

// Rows of a table paired with variants of a source, and the kinds of their four alleles.
class Candidates {
 public:
  Candidates(const Rcpp::List& variants, const VariantTable& table)
      : effect_(STRING_PTR_RO(variants["effect_allele"])),
        other_(STRING_PTR_RO(variants["other_allele"])),
        table_(table),
        limit_(20 * (Rf_xlength(variants["effect_allele"]) + table.size()) + 1000000) {
    rows_.reserve(std::min<std::size_t>(Rf_xlength(variants["effect_allele"]), table.size()));
    variants_.reserve(rows_.capacity());
  }

  void add(std::size_t row, std::size_t variant) {
    if (rows_.size() == limit_)
      throw pgsbayes::Error(
          "Very many variants share an ID or a position, so they cannot be matched.");
    rows_.push_back(static_cast<int>(row + 1));
    variants_.push_back(static_cast<int>(variant + 1));
  }

  std::string_view effect_allele(std::size_t row) const { return text_of(effect_[row]); }
  std::string_view other_allele(std::size_t row) const { return text_of(other_[row]); }

  Rcpp::List to_r() const {
    Rcpp::IntegerVector kinds = Rcpp::no_init(static_cast<R_xlen_t>(rows_.size()));
    for (R_xlen_t k = 0; k < kinds.size(); ++k) {
      const std::size_t variant = variants_[k] - 1;
      kinds[k] = 1 + allele_kind(effect_allele(rows_[k] - 1)) +
                 6 * allele_kind(other_allele(rows_[k] - 1)) +
                 36 * allele_kind(table_.counted(variant)) +
                 216 * allele_kind(table_.other(variant));
    }
    return Rcpp::List::create(Rcpp::_["row"] = rows_, Rcpp::_["variant"] = variants_,
                              Rcpp::_["kinds"] = kinds);
  }

 private:
  const SEXP *effect_, *other_;
  const VariantTable& table_;
  std::size_t limit_;
  std::vector<int> rows_, variants_;
};

std::uint64_t position_key(int chr, int pos) {
  return chr < 0 || pos < 0
             ? kNoKey
             : static_cast<std::uint64_t>(chr) << 32 | static_cast<std::uint64_t>(pos);
}

// A site that is joined with a longer one pads its alleles, so that CAT/CGT is A/G one base on.
int trimmed_position(int pos, std::string_view a, std::string_view b) {
  if (pos < 0 || a.size() < 2 || a.size() != b.size() || a == b) return pos;
  const auto shared = std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin();
  return static_cast<int>(std::min<std::int64_t>(pos + shared, std::numeric_limits<int>::max()));
}

bool is_blank(std::string_view id) { return id.empty() || id == "."; }

std::uint64_t id_key(std::string_view id) {
  return is_blank(id) ? kNoKey : std::hash<std::string_view>()(id) >> 1;
}

}  // namespace

// The rows that have no ID. Unlike is.na(), this makes no R strings of a lazy column.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_rows_without_id(SEXP id) {
  const pgsbayes::TextColumn ids(id);
  std::vector<int> rows;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (is_blank(ids[row])) rows.push_back(static_cast<int>(row + 1));
  }
  return rows;
}

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_source_chromosomes(SEXP source) {
  return pgsbayes::as_source(source)->variants().chr_names();
}

// `chr` numbers each row's chromosome, and `source_chr` likewise each of the source's chromosomes.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_pair_by_position(SEXP source, const Rcpp::List& variants,
                                const Rcpp::IntegerVector& chr, const Rcpp::IntegerVector& pos,
                                const Rcpp::IntegerVector& source_chr) {
  const VariantTable& table = pgsbayes::as_source(source)->variants();
  Candidates candidates(variants, table);
  const int *row_chr = chr.begin(), *row_pos = pos.begin(), *own_chr = source_chr.begin();
  pgsbayes::join(
      chr.size(),
      [&](std::size_t row) {
        return position_key(row_chr[row],
                            trimmed_position(row_pos[row], candidates.effect_allele(row),
                                             candidates.other_allele(row)));
      },
      table.size(),
      [&](std::size_t j) {
        return position_key(own_chr[table.chr_index(j)],
                            trimmed_position(table.pos(j), table.counted(j), table.other(j)));
      },
      [&](std::size_t row, std::size_t j) { candidates.add(row, j); });
  return candidates.to_r();
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_pair_by_id(SEXP source, const Rcpp::List& variants) {
  const VariantTable& table = pgsbayes::as_source(source)->variants();
  Candidates candidates(variants, table);
  const pgsbayes::TextColumn ids(variants["id"]);
  const auto row_key = [&](std::size_t row) { return id_key(ids[row]); };
  // A VCF lists all the IDs of a site, with semicolons between, and so do files made from one.
  std::vector<std::pair<std::string_view, std::size_t>> listed;
  const auto variant_key = [&](std::size_t j) {
    const std::string_view id = table.id(j);
    if (id.find(';') != std::string_view::npos) {
      pgsbayes::for_each_piece(id, ';', [&](auto piece) { listed.emplace_back(piece, j); });
    }
    return id_key(id);
  };
  pgsbayes::join(ids.size(), row_key, table.size(), variant_key,
                 [&](std::size_t row, std::size_t j) {
                   if (ids[row] == table.id(j)) candidates.add(row, j);
                 });
  if (listed.empty()) return candidates.to_r();
  pgsbayes::join(
      ids.size(), row_key, listed.size(), [&](std::size_t k) { return id_key(listed[k].first); },
      [&](std::size_t row, std::size_t k) {
        if (ids[row] == listed[k].first) candidates.add(row, listed[k].second);
      });
  return candidates.to_r();
}
