#include "genotypes/tables.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "genotypes/io/lines.h"
#include "support/error.h"

namespace pgsbayes {

namespace {

template <typename Container>
void reserve_multiple(Container& container, double factor) {
  container.reserve(static_cast<std::size_t>(factor * static_cast<double>(container.size())));
}

}  // namespace

void StringColumn::reserve_times(double factor) {
  reserve_multiple(text_, factor);
  reserve_multiple(ends_, factor);
}

void VariantTable::reserve_times(double factor) {
  reserve_multiple(chr_, factor);
  reserve_multiple(pos_, factor);
  reserve_multiple(cm_, factor);
  for (StringColumn* column : {&id_, &counted_, &other_}) column->reserve_times(factor);
}

std::uint32_t VariantTable::add_chromosome(std::string_view name) {
  const auto [entry, is_new] =
      chr_indexes_.try_emplace(std::string(name), static_cast<std::uint32_t>(chr_names_.size()));
  if (is_new) chr_names_.emplace_back(name);
  return entry->second;
}

void VariantTable::push_back(const Variant& variant) {
  const bool continues = !chr_.empty() && chr_names_[chr_.back()] == variant.chr;
  chr_.push_back(continues ? chr_.back() : add_chromosome(variant.chr));
  pos_.push_back(variant.pos);
  id_.push_back(variant.id);
  counted_.push_back(variant.counted);
  other_.push_back(variant.other);
  if (variant.cm != 0 || !cm_.empty()) {
    cm_.resize(size());
    cm_.back() = variant.cm;
  }
  other_is_ref_.push_back(variant.other_is_ref);
}

void SiteIndex::push_back(std::size_t alts) {
  if (rows_ + alts > std::numeric_limits<std::int32_t>::max()) {
    throw Error("A cohort can have at most 2,147,483,647 variants.");
  }
  if (alts != 1) {
    multiallelic_.push_back({static_cast<std::uint32_t>(rows_), static_cast<std::uint32_t>(sites_),
                             static_cast<std::uint32_t>(alts)});
  }
  ++sites_;
  rows_ += alts;
}

SiteIndex::Place SiteIndex::operator[](std::size_t row) const {
  const auto after =
      std::partition_point(multiallelic_.begin(), multiallelic_.end(),
                           [&](const Multiallelic& site) { return site.first_row <= row; });
  if (after == multiallelic_.begin()) return {static_cast<std::uint32_t>(row), 1, 1};
  const Multiallelic& last = after[-1];
  const auto past = static_cast<std::uint32_t>(row - last.first_row);
  if (past < last.alts) return {last.site, past + 1, last.alts};
  return {last.site + 1 + past - last.alts, 1, 1};
}

Sex parse_sex(std::string_view code) {
  if (code.size() == 1 && code[0] >= '0' && code[0] <= '2') return static_cast<Sex>(code[0] - '0');
  const std::string name = upper_case(code);
  double number = 0;
  if (!parse_number(code, number)) number = 0;
  if (number == 1 || name == "M" || name == "MALE") return Sex::kMale;
  if (number == 2 || name == "F" || name == "FEMALE") return Sex::kFemale;
  return Sex::kUnknown;
}

void PersonTable::qualify_repeated_ids() {
  if (family.is_blank()) return;
  // Most cohorts give everyone the same family, or their own ID again.
  bool is_one_family = true, is_own_id = true;
  for (std::size_t row = 0; row < size() && (is_one_family || is_own_id); ++row) {
    is_one_family = is_one_family && family[row] == family[0];
    is_own_id = is_own_id && family[row] == id[row];
  }
  if (is_one_family || is_own_id) return;
  // An open hash table of rows, counted from 1.
  std::size_t slots = 2;
  while (slots < 2 * size()) slots *= 2;
  std::vector<std::uint32_t> seen(slots);
  bool repeated = false;
  for (std::size_t row = 0; row < size() && !repeated; ++row) {
    std::size_t slot = std::hash<std::string_view>()(id[row]) & (slots - 1);
    while (seen[slot] != 0 && id[seen[slot] - 1] != id[row]) slot = (slot + 1) & (slots - 1);
    repeated = seen[slot] != 0 && family[seen[slot] - 1] != family[row];
    seen[slot] = static_cast<std::uint32_t>(row + 1);
  }
  if (!repeated) return;
  StringColumn qualified;
  for (std::size_t row = 0; row < size(); ++row) {
    qualified.push_back(std::string(family[row]).append("_").append(id[row]));
  }
  id = std::move(qualified);
}

}  // namespace pgsbayes
