// Chromosomes, positions and alleles as variants' names spell them.

#include <Rcpp.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

#include "genotypes/chromosomes.h"
#include "r_text_column.h"

namespace {

SEXP or_na(std::string_view text) {
  return text.empty() ? NA_STRING
                      : Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8);
}

std::string_view take_until(std::string_view& text, std::string_view stops) {
  const std::string_view token = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(std::min(text.size(), token.size() + 1));
  return token;
}

bool made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

struct PackedId {
  std::string_view chr, first_allele, second_allele;
  int pos = 0;
};

// Reads IDs such as 1:123, chr1_123_A_G and 1:123_A/G_rs1. What an ID lacks is empty.
PackedId unpack_id(std::string_view id) {
  PackedId packed;
  packed.chr = pgsbayes::without_chr_prefix(take_until(id, ":_-"));
  const std::string_view digits = take_until(id, ":_-[");
  if (!made_of(packed.chr, "0123456789XYMTxymt") || packed.chr.size() > 2 ||
      !made_of(digits, "0123456789") ||
      std::from_chars(digits.data(), digits.data() + digits.size(), packed.pos).ec != std::errc()) {
    return {};
  }
  const std::string_view first = take_until(id, ":_-/"), second = take_until(id, ":_-/");
  if (made_of(first, "ACGTNacgtn") && made_of(second, "ACGTNacgtn")) {
    packed.first_allele = first;
    packed.second_allele = second;
  }
  return packed;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_unpack_ids(SEXP ids) {
  const pgsbayes::TextColumn text(ids);
  const R_xlen_t count = Rf_xlength(ids);
  Rcpp::CharacterVector chr(count), first(count), second(count);
  Rcpp::IntegerVector pos(count);
  for (R_xlen_t i = 0; i < count; ++i) {
    const auto id = unpack_id(text[i]);
    pos[i] = id.chr.empty() ? NA_INTEGER : id.pos;
    SET_STRING_ELT(chr, i, or_na(id.chr));
    SET_STRING_ELT(first, i, or_na(id.first_allele));
    SET_STRING_ELT(second, i, or_na(id.second_allele));
  }
  return Rcpp::List::create(Rcpp::Named("chr") = chr, Rcpp::Named("pos") = pos,
                            Rcpp::Named("ref") = first, Rcpp::Named("alt") = second);
}

// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector cpp_is_rsid(SEXP ids) {
  const pgsbayes::TextColumn text(ids);
  Rcpp::LogicalVector found(Rf_xlength(ids));
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  for (R_xlen_t i = 0; i < found.size(); ++i) {
    const std::string_view id = text[i];
    found[i] = static_cast<int>(id.size() > 2 && id[0] == 'r' && id[1] == 's' &&
                                std::all_of(id.begin() + 2, id.end(), is_digit));
  }
  return found;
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
