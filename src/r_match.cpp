#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "genotypes/position_key.h"
#include "genotypes/variant_names.h"
#include "match/join.h"
#include "r_glue.h"
#include "r_text_column.h"
#include "support/error.h"

namespace {

using pgsbayes::kNoKey;
using pgsbayes::position_key;
using pgsbayes::text_of;
using pgsbayes::trimmed_position;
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

static_assert(pgsbayes::kNoPosition == kNoKey);

bool is_blank(std::string_view id) { return id.empty() || id == "."; }

std::uint64_t id_key(std::string_view id) {
  return is_blank(id) ? kNoKey : std::hash<std::string_view>()(id) >> 1;
}

// A column of IDs, followed by the aliases that its cells hold.
template <typename IdAt>
class IdsAndAliases {
 public:
  IdsAndAliases(std::size_t rows, IdAt id_at) : rows_(rows), id_at_(id_at) {
    for (std::size_t row = 0; row < rows; ++row) {
      pgsbayes::for_each_alias(id_at(row), [&](auto alias) { aliases_.emplace_back(alias, row); });
    }
  }
  std::size_t size() const { return rows_ + aliases_.size(); }
  bool is_alias(std::size_t k) const { return k >= rows_; }
  std::string_view id(std::size_t k) const {
    return is_alias(k) ? aliases_[k - rows_].first : id_at_(k);
  }
  std::size_t row(std::size_t k) const { return is_alias(k) ? aliases_[k - rows_].second : k; }

 private:
  std::size_t rows_;
  IdAt id_at_;
  std::vector<std::pair<std::string_view, std::size_t>> aliases_;
};

}  // namespace

// Each pair of alleles without the bases that they share.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_trim_alleles(std::vector<std::string> first, std::vector<std::string> second) {
  for (std::size_t k = 0; k < first.size(); ++k) {
    const pgsbayes::TrimmedAlleles trimmed(first[k], second.at(k));
    first[k] = std::string(trimmed.first);
    second[k] = std::string(trimmed.second);
  }
  return Rcpp::List::create(first, second);
}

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
  const IdsAndAliases ours(ids.size(), [&](std::size_t row) { return ids[row]; });
  const IdsAndAliases theirs(table.size(), [&](std::size_t j) { return table.id(j); });
  // Two cells may share several IDs, and are still one pair.
  std::unordered_set<std::uint64_t> aliased;
  pgsbayes::join(
      ours.size(), [&](std::size_t a) { return id_key(ours.id(a)); }, theirs.size(),
      [&](std::size_t b) { return id_key(theirs.id(b)); },
      [&](std::size_t a, std::size_t b) {
        if (ours.id(a) != theirs.id(b)) return;
        const std::size_t row = ours.row(a), j = theirs.row(b);
        if ((!ours.is_alias(a) && !theirs.is_alias(b)) ||
            (ids[row] != table.id(j) && aliased.insert(std::uint64_t{row} << 32 | j).second)) {
          candidates.add(row, j);
        }
      });
  return candidates.to_r();
}
