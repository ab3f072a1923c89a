#include "genotypes/plink/pgen.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "genotypes/io/bytes.h"
#include "genotypes/pack_steps.h"
#include "genotypes/plink/bed.h"
#include "genotypes/plink/pgen_record.h"
#include "genotypes/plink/plink_tables.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kBlockSites = std::size_t{1} << 16;

enum Mode : std::uint8_t {
  kBed = 1,
  kFixedCalls = 2,
  kFixedPhasedDosages = 4,
  kStandard = 0x10,
  kSeparateIndex = 0x20,
  kIndex = 0x30,
};

// The lowest bit of the later modes only marks extensions that a reader may ignore.
std::uint8_t read_mode(FileCursor& file, const std::string& path) {
  if (file.left() < 3 || file.read<std::uint16_t>() != 0x1b6c) {
    throw Error("'" + path + "' is not a PLINK 2 file: it does not start with the magic number.");
  }
  const auto mode = file.read<std::uint8_t>();
  return mode >= kStandard ? mode & ~1U : mode;
}

// Where each site's record lies, and how it is stored.
struct Records {
  explicit Records(const std::string& path) : file(path) {}
  FileVersion file;
  SiteIndex sites;
  std::vector<std::uint8_t> types;
  std::vector<std::uint64_t> offsets;  // and the end of the last
};

class PgenReader final : public GenotypeReader {
 public:
  PgenReader(const Records& records, std::size_t people)
      : GenotypeReader(people),
        records_(records),
        file_(records.file),
        base_(packed_bytes(people)),
        calls_(packed_bytes(people)) {}

  void read_calls(const std::uint32_t* variants, std::size_t count, std::uint8_t* calls) override {
    for (std::size_t k = 0; k < count; ++k, calls += calls_.size()) {
      // Rounded dosages, as other formats give: PLINK's own calls are missing where in doubt.
      if (PgenRecord::has_dosages(records_.types[records_.sites[variants[k]].site])) {
        steps_.resize(people());
        pack_steps(steps_.data(), people(), read_steps(variants[k], steps_.data()), calls);
      } else {
        read(variants[k], calls, nullptr);
      }
    }
  }

  void read_dosages(std::uint32_t variant, double* dosages) override {
    steps_.resize(people());
    unpack_steps(steps_.data(), people(), read_steps(variant, steps_.data()), dosages);
  }

  unsigned read_steps(std::uint32_t variant, Steps* steps) override {
    read(variant, calls_.data(), steps);
    return kMostStepsPerCopy;
  }

  bool read_sparse(std::uint32_t variant, std::size_t most, SparseCalls& calls) override {
    const SiteIndex::Place place = records_.sites[variant];
    if (place.alts > 1 || !PgenRecord::is_sparse(records_.types[place.site])) return false;
    try {
      return record_at(place.site).read_sparse(most, calls);
    } catch (const Malformed& problem) {
      throw corrupt_site(place.site, problem);
    }
  }

 private:
  void read(std::uint32_t variant, std::uint8_t* calls, Steps* steps) {
    const SiteIndex::Place place = records_.sites[variant];
    try {
      PgenRecord record = read_site(place.site, calls);
      record.select_allele(place, calls);
      if (steps == nullptr) return;
      unpack_calls(calls, people(), steps);
      record.read_steps(calls, steps);
    } catch (const Malformed& problem) {
      throw corrupt_site(place.site, problem);
    }
  }

  Error corrupt_site(std::size_t site, const Malformed& problem) const {
    return corrupt_file(records_.file.path(), "variant " + std::to_string(site + 1), problem);
  }

  bool is_relative(std::size_t site) const {
    return site < records_.types.size() && PgenRecord::is_relative(records_.types[site]);
  }

  PgenRecord record_at(std::size_t site) {
    const std::uint64_t offset = records_.offsets[site];
    return {records_.types[site], file_.at(offset, records_.offsets[site + 1] - offset), people()};
  }

  PgenRecord read_site(std::size_t site, std::uint8_t* calls) {
    if (is_relative(site)) {
      load_base(site);
      std::copy(base_.begin(), base_.end(), calls);
    }
    PgenRecord record = record_at(site);
    record.read_calls(calls);
    if (!is_relative(site) && is_relative(site + 1)) {
      std::copy_n(calls, base_.size(), base_.begin());
      base_site_ = site;
    }
    return record;
  }

  void load_base(std::size_t site) {
    for (; is_relative(site); --site) {
      if (site % kBlockSites == 0) throw Malformed("it refers to a variant that does not exist");
    }
    if (site == base_site_) return;
    base_site_ = kNone;
    record_at(site).read_calls(base_.data());
    base_site_ = site;
  }

  static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();
  const Records& records_;
  FileWindow file_;
  std::vector<std::uint8_t> base_, calls_;
  std::vector<Steps> steps_;
  std::size_t base_site_ = kNone;
};

class PgenSource final : public GenotypeSource {
 public:
  // `header` stands after the storage mode.
  PgenSource(FileCursor& header, std::uint8_t mode, const std::string& pgen,
             const std::string& pvar, const std::string& psam)
      : records_(pgen) {
    std::vector<bool> flagged;
    variants_ = read_plink_variants(pvar, records_.sites, flagged);
    people_ = read_plink_people(psam);
    people_.qualify_repeated_ids();
    check_count(header.read<std::uint32_t>(), records_.sites.size(), "variants", pvar);
    check_count(header.read<std::uint32_t>(), people_.size(), "people", psam);
    const auto layout = header.read<std::uint8_t>();
    std::vector<bool> provisional;
    if (mode == kStandard) {
      read_index(header, layout, provisional);
    } else {
      read_provisional(header, layout, records_.sites.size(), provisional);
      space_evenly(header.offset(), mode);
    }
    if (records_.offsets.back() > InputFile(pgen).size()) {
      throw Error("'" + pgen + "' is truncated: it ends before its last variant does.");
    }
    for (std::size_t row = 0; row < variants_.size(); ++row) {
      const std::size_t site = records_.sites[row].site;
      if (!provisional[site] && !flagged[site]) variants_.vouch_for_ref(row);
    }
    has_dosages_ =
        std::any_of(records_.types.begin(), records_.types.end(), PgenRecord::has_dosages);
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<PgenReader>(records_, people_.size());
  }
  bool has_dosages() const override { return has_dosages_; }

 private:
  void check_count(std::size_t held, std::size_t listed, const std::string& what,
                   const std::string& table) const {
    if (held == listed) return;
    throw Error("'" + records_.file.path() + "' holds " + std::to_string(held) + " " + what +
                ", but '" + table + "' lists " + std::to_string(listed) +
                ". One is truncated, or they do not belong together.");
  }

  static void read_provisional(FileCursor& header, std::uint8_t layout, std::size_t sites,
                               std::vector<bool>& provisional) {
    if (layout >> 6 != 3) return provisional.resize(provisional.size() + sites, layout >> 6 != 1);
    const std::uint8_t* const bits = header.take((sites + 7) / 8).take_bits(sites);
    for (std::size_t k = 0; k < sites; ++k) provisional.push_back(bits_at(bits, k, 1) != 0);
  }

  void space_evenly(std::uint64_t start, std::uint8_t mode) {
    const unsigned dosage_tracks = mode - kFixedCalls;
    const std::uint64_t bytes = packed_bytes(people_.size()) + 2 * people_.size() * dosage_tracks;
    records_.types.assign(records_.sites.size(), dosage_tracks == 0 ? 0 : 0x40);
    for (std::size_t site = 0; site <= records_.sites.size(); ++site) {
      records_.offsets.push_back(start + site * bytes);
    }
  }

  void read_index(FileCursor& header, std::uint8_t layout, std::vector<bool>& provisional) {
    if ((layout & 8) != 0) throw Malformed("its layout is not one that PLINK 2 defines");
    const unsigned type_bits = (layout & 4) != 0 ? 8 : 4;
    const std::size_t length_bytes = (layout & 3) + 1, sites = records_.sites.size();
    std::vector<std::uint64_t> starts((sites + kBlockSites - 1) / kBlockSites);
    for (std::uint64_t& start : starts) start = header.read<std::uint64_t>();
    records_.offsets.reserve(sites + 1);
    records_.offsets.push_back(starts.empty() ? 0 : starts[0]);
    for (std::size_t first = 0; first < sites; first += kBlockSites) {
      if (starts[first / kBlockSites] != records_.offsets.back() || starts[0] >> 62 != 0) {
        throw Malformed("its offsets and record lengths disagree");
      }
      const std::size_t count = std::min(kBlockSites, sites - first);
      ByteCursor block = header.take((count * type_bits + 7) / 8 + count * length_bytes);
      const std::uint8_t* const types = block.take_bits(count * type_bits);
      for (std::size_t k = 0; k < count; ++k) {
        records_.types.push_back(bits_at(types, k * type_bits, type_bits));
        const std::uint64_t length = little_endian(block.take(length_bytes), length_bytes);
        records_.offsets.push_back(records_.offsets.back() + length);
      }
      header.skip(count * (layout >> 4 & 3));  // allele counts, which the .pvar has too
      read_provisional(header, layout, count, provisional);
    }
  }

  Records records_;
  bool has_dosages_ = false;
};

}  // namespace

SourcePtr open_pgen(const std::string& pgen, const std::string& pvar, const std::string& psam) {
  FileCursor header(pgen);
  std::uint8_t mode = read_mode(header, pgen);
  if (mode <= kBed) return open_bed(pgen, pvar, psam);
  if (mode == kSeparateIndex) {
    const std::string index = pgen + ".pgi";
    header = FileCursor(index);
    if (read_mode(header, index) != kIndex) throw Error("'" + index + "' is not a .pgen index.");
    mode = kStandard;
  }
  if (mode > kFixedPhasedDosages && mode != kStandard) {
    throw Error("'" + pgen + "' has an unsupported storage mode. Rewrite it with PLINK 2's " +
                "--make-pgen.");
  }
  try {
    return std::make_shared<PgenSource>(header, mode, pgen, pvar, psam);
  } catch (const Malformed& problem) {
    throw corrupt_file(pgen, "its header", problem);
  }
}

}  // namespace pgsbayes
