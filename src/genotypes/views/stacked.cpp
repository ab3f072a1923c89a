#include "genotypes/views/stacked.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <unordered_map>
#include <utility>

#include "genotypes/chromosomes.h"
#include "support/error.h"
#include "support/read_ahead.h"

namespace pgsbayes {
namespace {

constexpr unsigned kStepsPerCopy = 10'000;

// Variants by people.
struct Cells {
  std::size_t people;
  std::vector<std::uint8_t> calls;
  std::vector<Steps> steps;  // in place of the calls, for dosages
  std::unordered_map<std::uint32_t, std::vector<std::uint8_t>> ploidy;
  std::vector<std::uint32_t> rows;  // of the variants that are kept

  void set(std::size_t row, std::size_t person, double dosage) {
    if (!steps.empty()) {
      steps[row * people + person] =
          std::isnan(dosage) ? kMissingSteps : std::lround(dosage * kStepsPerCopy);
      return;
    }
    std::uint8_t call = 0;
    pack_dosages(&dosage, 1, &call);
    set_call(&calls[row * packed_bytes(people)], person, call_at(&call, 0));
  }
};

class StackedReader final : public GenotypeReader {
 public:
  explicit StackedReader(const Cells& cells) : GenotypeReader(cells.people), cells_(cells) {}

  void read_calls(const std::uint32_t* variants, std::size_t count, std::uint8_t* calls) override {
    if (!cells_.steps.empty()) return GenotypeReader::read_calls(variants, count, calls);
    const std::size_t bytes = packed_bytes(people());
    for (std::size_t k = 0; k < count; ++k) {
      std::copy_n(&cells_.calls[cells_.rows[variants[k]] * bytes], bytes, calls + k * bytes);
    }
  }

  void read_dosages(std::uint32_t variant, double* dosages) override {
    if (cells_.steps.empty()) return GenotypeReader::read_dosages(variant, dosages);
    unpack_steps(&cells_.steps[cells_.rows[variant] * people()], people(), kStepsPerCopy, dosages);
  }

  bool read_ploidy(std::uint32_t variant, std::uint8_t* ploidy) override {
    const auto found = cells_.ploidy.find(cells_.rows[variant]);
    if (found == cells_.ploidy.end()) return false;
    std::copy(found->second.begin(), found->second.end(), ploidy);
    return true;
  }

 private:
  const Cells& cells_;
};

class StackedSource final : public GenotypeSource {
 public:
  StackedSource(Cells cells, VariantTable variants, PersonTable people) : cells_(std::move(cells)) {
    variants_ = std::move(variants);
    people_ = std::move(people);
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<StackedReader>(cells_);
  }
  bool has_dosages() const override { return !cells_.steps.empty(); }

 private:
  Cells cells_;
};

// The variants of each chromosome that may be haploid, in order.
std::vector<std::vector<std::uint32_t>> haploid_rows(const VariantTable& variants) {
  std::vector<bool> is_haploid;
  for (const std::string& chr : variants.chr_names()) is_haploid.push_back(may_be_haploid(chr));
  std::vector<std::vector<std::uint32_t>> rows(is_haploid.size());
  for (std::uint32_t row = 0; row < variants.size(); ++row) {
    if (is_haploid[variants.chr_index(row)]) rows[variants.chr_index(row)].push_back(row);
  }
  for (auto& along : rows) {
    std::sort(along.begin(), along.end(),
              [&](auto a, auto b) { return variants.pos(a) < variants.pos(b); });
  }
  return rows;
}

// A site that a person's file leaves out has the ploidy of the record before it, or of the first.
void copy_ploidy(GenotypeReader& reader, const std::vector<std::uint32_t>& rows, std::size_t person,
                 Cells& cells) {
  std::uint8_t ploidy = 2;
  for (const std::uint32_t row : rows) {
    if (reader.read_ploidy(row, &ploidy)) break;
  }
  for (const std::uint32_t row : rows) {
    reader.read_ploidy(row, &ploidy);
    cells.ploidy.try_emplace(row, cells.people).first->second[person] = ploidy;
  }
}

}  // namespace

Stack stack_people(PersonTable people, const VariantTable& variants, bool has_dosages,
                   const std::function<SiteEvidence(std::size_t person)>& evidence_of,
                   const Workers& workers) {
  const std::size_t count = people.size();
  Cells cells{count, {}, {}, {}, {}};
  has_dosages ? cells.steps.resize(variants.size() * count)
              : cells.calls.resize(variants.size() * packed_bytes(count));
  Stack stack{nullptr, std::vector<std::size_t>(count), std::vector<std::size_t>(count)};
  VariantTable kept;
  std::vector<bool> is_known(variants.size());
  const auto haploid = haploid_rows(variants);
  read_ahead(count, workers, evidence_of, [&](std::size_t person, SiteEvidence evidence) {
    const Implication implication(std::move(evidence), variants);
    const GenotypeSource& records = *implication.evidence().records;
    if (records.people().size() != 1) throw Error("A file of one person has changed while in use.");
    people.sex[person] = records.people().sex[0];
    for (const std::string& chr : records.variants().chr_names()) kept.add_chromosome(chr);
    const std::unique_ptr<Implication::Reader> reader = implication.reader();
    for (std::uint32_t row = 0; row < variants.size(); ++row) {
      double dosage = 0;
      reader->read_dosages(row, &dosage);
      cells.set(row, person, dosage);
      const Implication::Basis basis = reader->basis();
      stack.listed[person] += basis == Implication::Basis::kRecord ? 1 : 0;
      stack.unknown[person] += basis == Implication::Basis::kNone ? 1 : 0;
      if (basis != Implication::Basis::kNone) is_known[row] = true;
    }
    for (const std::vector<std::uint32_t>& rows : haploid)
      copy_ploidy(*reader, rows, person, cells);
  });
  for (std::uint32_t row = 0; row < variants.size(); ++row) {
    if (!is_known[row]) continue;
    cells.rows.push_back(row);
    kept.push_back(variants[row]);
  }
  stack.source =
      std::make_shared<StackedSource>(std::move(cells), std::move(kept), std::move(people));
  return stack;
}

}  // namespace pgsbayes
