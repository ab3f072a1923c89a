#include "genotypes/views/implied.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "genotypes/chromosomes.h"
#include "genotypes/position_key.h"
#include "genotypes/views/site_keys.h"
#include "support/search.h"

namespace pgsbayes {

// The rows that bear on one variant.
struct Implication::Support {
  std::vector<std::pair<std::uint32_t, Kinship>> own;
  std::vector<std::uint32_t> others, blocks;
  Basis basis = Basis::kNone;
};

Implication::Implication(SiteEvidence evidence, const VariantTable& variants)
    : evidence_(std::move(evidence)), variants_(variants) {
  SiteKeys keys;
  keys_ = keys.of(variants_);
  const VariantTable& listed = evidence_.records->variants();
  for (const std::uint64_t key : keys.of(listed)) records_.emplace_back(key, records_.size());
  if (!std::is_sorted(records_.begin(), records_.end()))
    std::sort(records_.begin(), records_.end());
  first_records_.reserve(keys_.size());
  auto record = records_.cbegin();
  for (const std::uint64_t key : keys_) {
    record = lower_bound_near(records_.cbegin(), record, records_.cend(), std::pair(key, 0U));
    first_records_.push_back(static_cast<std::uint32_t>(record - records_.cbegin()));
  }

  if (evidence_.blocks) {
    const VariantTable& blocks = evidence_.blocks->variants();
    for (const std::uint64_t key : keys.of(blocks)) {
      const auto row = static_cast<std::uint32_t>(spans_.size());
      spans_.push_back(
          {key, key + (std::int64_t{evidence_.block_ends.at(row)} - blocks.pos(row)), 0, row});
    }
  }
  std::sort(spans_.begin(), spans_.end(), [](auto& a, auto& b) { return a.first < b.first; });
  std::uint64_t reach = 0;
  for (Span& span : spans_) span.reach = reach = std::max(reach, span.last);

  // Nobody has the reference genotype all along a chromosome: then its file is missing. Only a
  // file that was cut down to a few sites may have none there. And not everybody has a Y.
  constexpr std::size_t kManyVariants = 20;
  const bool is_cut_down = evidence_.records_seen < 1000;
  std::set<std::uint64_t> with_records;
  for (const std::string& name : listed.chr_names()) with_records.insert(keys.chromosome(name));
  std::map<std::uint64_t, std::size_t> counts;
  for (std::size_t k = 0; is_cut_down && k < keys_.size(); ++k)
    ++counts[chromosome_start(keys_[k])];
  for (const std::string& name : variants_.chr_names()) {
    const std::uint64_t chr = keys.chromosome(name);
    is_sequenced_.push_back(
        with_records.count(chr) > 0 ||
        (is_cut_down && counts[chr] < kManyVariants && chromosome_key(name) != "Y"));
  }
}

void Implication::find(std::size_t variant, Support& support) const {
  support.own.clear();
  support.others.clear();
  support.blocks.clear();
  const Variant wanted = variants_[variant];
  const std::uint64_t key = keys_[variant];
  bool conflicts = false;
  for (auto record = records_.begin() + first_records_[variant];
       record != records_.end() && record->first == key; ++record) {
    const Kinship kin = kinship(evidence_.records->variants()[record->second], wanted);
    if (kin == Kinship::kSame || kin == Kinship::kReversed)
      support.own.emplace_back(record->second, kin);
    if (kin == Kinship::kOther) support.others.push_back(record->second);
    conflicts = conflicts || kin == Kinship::kConflict;
  }
  const bool has_record = !support.own.empty() || !support.others.empty();
  // Blocks and absence mean the reference allele, so they say nothing where that is unknown.
  const bool knows_reference = wanted.other_is_ref && (has_record || !conflicts);
  auto span =
      std::partition_point(spans_.begin(), spans_.end(), [&](auto& s) { return s.first <= key; });
  for (; knows_reference && span != spans_.begin() && span[-1].reach >= key; --span) {
    if (span[-1].last >= key) support.blocks.push_back(span[-1].row);
  }
  const bool is_absent = knows_reference && evidence_.absent_is_reference &&
                         is_sequenced_[variants_.chr_index(variant)];
  support.basis = has_record                ? Basis::kRecord
                  : !support.blocks.empty() ? Basis::kBlock
                  : is_absent               ? Basis::kAbsence
                                            : Basis::kNone;
}

Implication::Basis Implication::basis(std::size_t variant) const {
  Support support;
  find(variant, support);
  return support.basis;
}

class Implication::SupportReader final : public Reader {
 public:
  explicit SupportReader(const Implication& implication)
      : Reader(implication.evidence_.records->people().size()),
        implication_(implication),
        records_(implication.evidence_.records->reader()),
        blocks_(implication.evidence_.blocks ? implication.evidence_.blocks->reader() : nullptr),
        part_(people()),
        called_(people()) {}

  Basis basis() const override { return support_.basis; }

  void read_dosages(std::uint32_t variant, double* dosages) override {
    implication_.find(variant, support_);
    std::fill_n(dosages, people(), support_.basis == Basis::kAbsence ? 0 : kMissingDosage);
    average_own(dosages);
    if (support_.own.empty()) fill_with_zeros(*records_, support_.others, dosages);
    if (blocks_) fill_with_zeros(*blocks_, support_.blocks, dosages);
  }

  bool read_ploidy(std::uint32_t variant, std::uint8_t* ploidy) override {
    implication_.find(variant, support_);
    if (!support_.own.empty()) return records_->read_ploidy(support_.own[0].first, ploidy);
    if (!support_.others.empty()) return records_->read_ploidy(support_.others[0], ploidy);
    return !support_.blocks.empty() && blocks_->read_ploidy(support_.blocks[0], ploidy);
  }

 private:
  // Several probes of one variant count alike, so that their order cannot matter.
  void average_own(double* dosages) {
    std::fill(called_.begin(), called_.end(), 0);
    for (const auto& [row, kin] : support_.own) {
      records_->read_dosages(row, part_.data());
      for (std::size_t i = 0; i < people(); ++i) {
        if (std::isnan(part_[i])) continue;
        const double copies = kin == Kinship::kSame ? part_[i] : 2 - part_[i];
        dosages[i] = ++called_[i] == 1 ? copies : dosages[i] + (copies - dosages[i]) / called_[i];
      }
    }
  }

  void fill_with_zeros(GenotypeReader& reader, const std::vector<std::uint32_t>& rows,
                       double* dosages) {
    for (const std::uint32_t row : rows) {
      reader.read_dosages(row, part_.data());
      for (std::size_t i = 0; i < people(); ++i) {
        if (std::isnan(dosages[i]) && !std::isnan(part_[i])) dosages[i] = 0;
      }
    }
  }

  const Implication& implication_;
  std::unique_ptr<GenotypeReader> records_, blocks_;
  Support support_;
  std::vector<double> part_;
  std::vector<std::uint32_t> called_;
};

std::unique_ptr<Implication::Reader> Implication::reader() const {
  return std::make_unique<SupportReader>(*this);
}

namespace {

class ImpliedSource final : public GenotypeSource {
 public:
  ImpliedSource(SiteEvidence evidence, const VariantTable& variants) {
    people_ = evidence.records->people();
    for (const std::string& chr : evidence.records->variants().chr_names())
      variants_.add_chromosome(chr);
    const Implication all(evidence, variants);
    for (std::size_t row = 0; row < variants.size(); ++row) {
      if (all.basis(row) != Implication::Basis::kNone) variants_.push_back(variants[row]);
    }
    implication_ = std::make_unique<Implication>(std::move(evidence), variants_);
  }

  std::unique_ptr<GenotypeReader> reader() const override { return implication_->reader(); }
  bool has_dosages() const override { return implication_->evidence().records->has_dosages(); }

 private:
  std::unique_ptr<Implication> implication_;
};

}  // namespace

SourcePtr implied_source(SiteEvidence evidence, const VariantTable& variants) {
  return std::make_shared<ImpliedSource>(std::move(evidence), variants);
}

}  // namespace pgsbayes
