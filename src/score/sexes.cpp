#include "score/sexes.h"

#include <algorithm>
#include <cmath>
#include <memory>

namespace pgsbayes {
namespace {

void add_dosage(double dosage, DosageMoments& moments) {
  moments.called += 1;
  moments.sum += dosage;
  moments.sum_squares += dosage * dosage;
}

class SexCounter {
 public:
  SexCounter(const GenotypeSource& source, const std::vector<std::uint8_t>& is_male)
      : reader_(source.reader()),
        is_male_(is_male),
        calls_(packed_bytes(is_male.size())),
        male_mask_(calls_.size()),
        ploidy_(is_male.size()),
        dosages_(source.has_dosages() ? is_male.size() : 0) {
    pack_calls(is_male.size(), male_mask_.data(), [&](std::size_t i) { return is_male[i] * 3U; });
  }

  SexTally count(std::uint32_t variant) {
    SexTally tally;
    dosages_.empty() ? count_calls(variant, tally) : count_dosages(variant, tally);
    if (!reader_->read_ploidy(variant, ploidy_.data())) return tally;
    for (std::size_t i = 0; i < is_male_.size(); ++i) {
      const bool called =
          dosages_.empty() ? call_at(calls_.data(), i) != kMissing : !std::isnan(dosages_[i]);
      if (!called || is_male_[i] == 0) continue;
      tally.haploid_males += ploidy_[i] == 1 ? 1 : 0;
      tally.diploid_males += ploidy_[i] > 1 ? 1 : 0;
    }
    return tally;
  }

 private:
  // Leaves all but the males missing.
  void count_calls(std::uint32_t variant, SexTally& tally) {
    reader_->read_calls(&variant, 1, calls_.data());
    tally.all = call_moments(calls_.data(), is_male_.size());
    std::transform(
        calls_.begin(), calls_.end(), male_mask_.begin(), calls_.begin(),
        [](unsigned calls, unsigned mask) { return (calls & mask) | (kMissing * 0x55 & ~mask); });
    tally.males = call_moments(calls_.data(), is_male_.size());
  }

  void count_dosages(std::uint32_t variant, SexTally& tally) {
    reader_->read_dosages(variant, dosages_.data());
    for (std::size_t i = 0; i < dosages_.size(); ++i) {
      if (std::isnan(dosages_[i])) continue;
      add_dosage(dosages_[i], tally.all);
      if (is_male_[i] != 0) add_dosage(dosages_[i], tally.males);
    }
  }

  std::unique_ptr<GenotypeReader> reader_;
  const std::vector<std::uint8_t>& is_male_;
  std::vector<std::uint8_t> calls_, male_mask_, ploidy_;
  std::vector<double> dosages_;
};

}  // namespace

std::vector<SexTally> tally_sexes(const GenotypeSource& source,
                                  const std::vector<std::uint32_t>& variants,
                                  const std::vector<std::uint8_t>& is_male,
                                  const Workers& workers) {
  std::vector<SexTally> tallies(variants.size());
  std::vector<std::unique_ptr<SexCounter>> counters(workers.threads);
  parallel_for(variants.size(), workers, [&](std::size_t k, std::size_t worker) {
    if (!counters[worker]) counters[worker] = std::make_unique<SexCounter>(source, is_male);
    tallies[k] = counters[worker]->count(variants[k]);
  });
  return tallies;
}

std::vector<std::uint8_t> sex_signs(const GenotypeSource& source,
                                    const std::vector<std::uint32_t>& variants) {
  const std::unique_ptr<GenotypeReader> reader = source.reader();
  std::vector<std::uint8_t> signs(reader->people()), ploidy(signs.size());
  std::vector<double> dosages(signs.size());
  for (const std::uint32_t variant : variants) {
    reader->read_dosages(variant, dosages.data());
    const bool has_ploidy = reader->read_ploidy(variant, ploidy.data());
    for (std::size_t i = 0; i < signs.size(); ++i) {
      if (std::isnan(dosages[i])) continue;
      signs[i] |= kCalled | (has_ploidy && ploidy[i] == 1 ? kHaploid : 0) |
                  (has_ploidy && ploidy[i] == 0 ? kNoPloidy : 0) |
                  (std::abs(dosages[i] - 1) < 0.1 ? kHeterozygous : 0) |
                  (dosages[i] > 1.01 ? kAboveOne : 0);
    }
  }
  return signs;
}

}  // namespace pgsbayes
