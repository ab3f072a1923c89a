#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "genotypes/decoded.h"
#include "genotypes/genotype_order.h"
#include "genotypes/vcf/vcf_header.h"

namespace pgsbayes {

// In order of preference.
enum class DosageField : std::uint8_t { kDS, kHDS, kGP, kAP, kGT };
constexpr std::array<std::string_view, 5> kDosageFields{"DS", "HDS", "GP", "AP1", "GT"};
constexpr std::string_view kSecondHaplotypeField = "AP2";

// What a person's call rests on: its quality, its reads in all and by allele, its genotypes'
// likelihoods, and its block's length.
enum class CountField : std::uint8_t { kGQ, kDP, kAD, kPL, kLEN };
constexpr std::array<std::string_view, 5> kCountFields{"GQ", "DP", "AD", "PL", "LEN"};
constexpr std::int64_t kNoCount = -1;

// What a record says before its genotypes.
struct VcfSite {
  std::string_view chr, id, ref;
  std::vector<std::string_view> alts;  // none where the file has a dot
  std::int32_t pos = 0;
  std::int32_t end = -1;  // INFO/END; needed only where is_reference()
  bool provisional_ref = false, failed_filter = false;

  // gVCF's name for any allele that the record does not list.
  static bool is_unlisted(std::string_view alt) { return alt == "<NON_REF>" || alt == "<*>"; }
  bool is_reference() const { return alts.empty() || is_unlisted(alts[0]); }
};

struct RowRequest {
  std::uint32_t allele;  // REF is 0
  DosageField field;     // where a person has no value in it, GT stands in
  bool may_be_haploid;   // on X, Y and MT: ploidy is kept, and a lone dot is a haploid missing call
};

// Parses the records of a VCF or of a BCF, and throws Malformed. Each thread needs its own.
class RecordParser {
 public:
  virtual ~RecordParser() = default;

  // The length of the record at the start of `bytes`, or 0 if it goes on past them.
  virtual std::size_t record_bytes(std::string_view bytes) const = 0;
  // The record must be followed by ChunkBuffer's padding. A blank line gives null.
  virtual const VcfSite* read_site(std::string_view record) = 0;

  // These are about the record that was read last.
  virtual bool has(DosageField field) = 0;
  virtual void read_row(const RowRequest& request, DecodedRow& row) = 0;
  virtual bool has(CountField field) = 0;
  // A person's value, or kNoCount. Of a list or a fraction, it only tells whether all is 0.
  virtual std::int64_t count(CountField field, std::size_t person) = 0;
};

std::unique_ptr<RecordParser> make_vcf_parser(const VcfHeader& header);
std::unique_ptr<RecordParser> make_bcf_parser(const VcfHeader& header);
inline std::unique_ptr<RecordParser> make_parser(const VcfHeader& header) {
  return header.is_bcf ? make_bcf_parser(header) : make_vcf_parser(header);
}

// Whether the last line of a plain file, which lacks its line break, cannot have been cut.
bool is_surely_whole(std::string_view line);

// The rules that VCF and BCF share, for one person's genotype.

struct CalledAlleles {
  unsigned ploidy = 0, copies = 0;
  bool missing = false;

  DosageUnits dosage() const {
    if (missing || ploidy == 0) return kNoDosage;
    if (ploidy == 2) return copies * kOneCopy;
    return static_cast<DosageUnits>(std::uint64_t{2} * kOneCopy * copies / ploidy);
  }
  // The ploidy that a DS beside this call is scaled to.
  unsigned dosage_ploidy(const RowRequest& request) const {
    return ploidy == 0 || (ploidy == 1 && missing && !request.may_be_haploid) ? 2 : ploidy;
  }
};

// Three to seven copies stand for a missing call.
constexpr unsigned call_of_copies(unsigned copies) {
  constexpr unsigned kCalls = kZero | kOne << 2 | kTwo << 4 | kMissing * 0x5540;
  return kCalls >> (2 * copies) & 3;
}

// One allele's value among those of DS, on the diploid scale.
DosageUnits select_dosage(const std::vector<double>& values, std::size_t alts, std::uint32_t allele,
                          unsigned ploidy);

// The sum of HDS, which has a dosage for each haplotype. Their number sets the ploidy of `call`.
DosageUnits sum_haplotypes(const std::vector<double>& values, std::size_t alts,
                           CalledAlleles& call);

// The sum of Beagle's AP1 and AP2, which have each ALT allele's probability on one haplotype.
// `second` is empty where unknown, which only a haploid genotype can do without.
DosageUnits sum_allele_probabilities(const std::vector<double>& first,
                                     const std::vector<double>& second, std::size_t alts,
                                     const RowRequest& request, CalledAlleles& call);

// Turns the values of GP into a dosage. Their number sets the ploidy of `call`.
class ProbabilityReader {
 public:
  ProbabilityReader(std::size_t alts, std::uint32_t allele) : order_(alts + 1, allele) {}
  DosageUnits dosage(std::vector<double>& values, CalledAlleles& call);

 private:
  GenotypeOrder order_;
};

[[noreturn]] void refuse_allele();
[[noreturn]] void refuse_field(const std::string& problem);

}  // namespace pgsbayes
