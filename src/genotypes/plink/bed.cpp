#include "genotypes/plink/bed.h"

#include <algorithm>
#include <array>

#include "genotypes/io/file_version.h"
#include "genotypes/plink/plink_tables.h"
#include "support/error.h"
#include "support/file.h"

namespace pgsbayes {
namespace {

constexpr std::uint64_t kHeaderBytes = 3;

class BedReader final : public GenotypeReader {
 public:
  BedReader(const FileVersion& version, std::size_t people)
      : GenotypeReader(people), version_(version), file_(version.path()) {}

  void read_calls(const std::uint32_t* variants, std::size_t count, std::uint8_t* calls) override {
    const std::uint64_t bytes = packed_bytes(people());
    for (std::size_t first = 0, end = 0; first < count; first = end) {
      end = first + 1;
      while (end < count && variants[end] == variants[end - 1] + 1) ++end;
      file_.read_at(kHeaderBytes + variants[first] * bytes, calls + first * bytes,
                    (end - first) * bytes);
    }
    version_.check();
  }

 private:
  const FileVersion& version_;
  InputFile file_;
};

void check_mode(InputFile& file) {
  std::array<std::uint8_t, kHeaderBytes> header{};
  if (file.size() >= kHeaderBytes) file.read_at(0, header.data(), kHeaderBytes);
  const std::string name = "'" + file.path() + "'";
  if (header[0] != 0x6c || header[1] != 0x1b) {
    throw Error(name + " is not a PLINK .bed file: it does not start with the magic number.");
  }
  if (header[2] == 0) {
    throw Error(name + " is in the old sample-major mode. Rewrite it with PLINK's --make-bed.");
  }
  if (header[2] != 1) {
    throw Error(name + " has storage mode " + std::to_string(header[2]) + ", and a .bed has 1.");
  }
}

// A variant takes whole bytes, so the size of a .bed can hide three people whom its .fam lacks.
// Everyone after a lost line would get another's genotypes. Padding is never heterozygous.
bool holds_another_person(InputFile& file, std::size_t people, std::size_t variants) {
  constexpr std::size_t kLookedAt = 64;
  std::size_t heterozygous = 0;
  for (std::size_t k = 0; people % 4 != 0 && k < std::min(variants, kLookedAt); ++k) {
    std::uint8_t last = 0;
    file.read_at(kHeaderBytes + std::uint64_t{k + 1} * packed_bytes(people) - 1, &last, 1);
    heterozygous += call_at(&last, people % 4) == kOne ? 1 : 0;
  }
  return heterozygous > 1;
}

class BedSource final : public GenotypeSource {
 public:
  BedSource(const std::string& bed, const std::string& bim, const std::string& fam)
      : version_(bed) {
    InputFile file(bed);
    check_mode(file);
    SiteIndex sites;
    std::vector<bool> provisional;
    variants_ = read_plink_variants(bim, sites, provisional);
    if (sites.size() != variants_.size()) {
      throw Error("'" + bim + "' has multiallelic variants, which a .bed file cannot hold.");
    }
    people_ = read_plink_people(fam);
    people_.qualify_repeated_ids();
    const std::uint64_t expected =
        kHeaderBytes + std::uint64_t{variants_.size()} * packed_bytes(people_.size());
    if (file.size() != expected) {
      throw Error("'" + bed + "' has the wrong size: " + std::to_string(file.size()) +
                  " bytes, where " + std::to_string(people_.size()) + " people and " +
                  std::to_string(variants_.size()) + " variants take " + std::to_string(expected) +
                  ". It is truncated, or does not belong with '" + bim + "' and '" + fam + "'.");
    }
    if (holds_another_person(file, people_.size(), variants_.size())) {
      throw Error(
          "'" + bed + "' holds more people than the " + std::to_string(people_.size()) + " that '" +
          fam +
          "' lists. Restore its lost lines: to leave people out, use `open_genotypes(people = )`.");
    }
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<BedReader>(version_, people_.size());
  }
  bool has_dosages() const override { return false; }

 private:
  FileVersion version_;
};

}  // namespace

SourcePtr open_bed(const std::string& bed, const std::string& bim, const std::string& fam) {
  return std::make_shared<BedSource>(bed, bim, fam);
}

}  // namespace pgsbayes
