// A libFuzzer target for the genotype decoders. An input is a letter for the format and then its
// files, each after kSeparator. Any outcome is a fault but an Error, or dosages that are in range
// and equal to their steps.

#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "genotypes/bgen/bgen.h"
#include "genotypes/consumer/consumer.h"
#include "genotypes/plink/bed.h"
#include "genotypes/plink/pgen.h"
#include "genotypes/vcf/vcf.h"
#include "genotypes/views/stacked.h"
#include "genotypes/views/variant_union.h"
#include "support/error.h"

namespace {

using namespace pgsbayes;

constexpr std::string_view kSeparator = "\n--file--\n";

class Files {
 public:
  Files() { std::filesystem::create_directory(folder_); }
  ~Files() { std::filesystem::remove_all(folder_); }

  // A file that the input lacks gets an empty path.
  std::array<std::string, 3> write(std::string_view input) const {
    std::array<std::string, 3> paths;
    for (std::size_t k = 0; k < paths.size(); ++k) {
      const std::size_t start = input.find(kSeparator);
      if (start == std::string_view::npos) break;
      input.remove_prefix(start + kSeparator.size());
      paths[k] = path(std::to_string(k));
      std::filesystem::remove(paths[k]);
      std::ofstream(paths[k], std::ios::binary) << input.substr(0, input.find(kSeparator));
    }
    return paths;
  }
  std::string path(const std::string& name) const { return folder_ / name; }

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("pgsbayes-fuzz-" + std::to_string(getpid()));
};

// Backwards, which makes a .pgen reader look for the records that others refer to.
void read_all(const GenotypeSource& source) {
  const std::size_t people = source.people().size();
  if (people == 0) return;
  const std::unique_ptr<GenotypeReader> reader = source.reader();
  std::vector<double> dosages(people);
  std::vector<Steps> steps(people);
  std::vector<std::uint8_t> calls(packed_bytes(people)), ploidy(people);
  for (auto variant = static_cast<std::uint32_t>(source.variants().size()); variant-- > 0;) {
    reader->read_calls(&variant, 1, calls.data());
    if (SparseCalls sparse; reader->read_sparse(variant, people, sparse)) {
      if (call_moments(sparse, people).called > static_cast<double>(people)) std::abort();
    }
    reader->read_ploidy(variant, ploidy.data());
    reader->read_dosages(variant, dosages.data());
    for (const double dosage : dosages) {
      if (dosage < 0 || dosage > 2 + 1e-9) std::abort();
    }
    const unsigned per_copy = reader->read_steps(variant, steps.data());
    for (std::size_t i = 0; per_copy > 0 && i < people; ++i) {
      const bool agree = steps[i] == kMissingSteps
                             ? std::isnan(dosages[i])
                             : std::abs(steps[i] - dosages[i] * per_copy) < 0.01;
      if (!agree) std::abort();
    }
  }
}

// The source's own variants and two that it may lack, as a person's files would give them.
void read_implied(const SiteEvidence& evidence) {
  VariantTable absent;
  absent.push_back({"1", 1001, "", "G", "A", 0, true});
  absent.push_back({"X", 5000, "", "AT", "A", 0, true});
  VariantUnion all;
  all.add(evidence.records->variants());
  all.add(absent);
  const VariantTable variants = all.table();
  read_all(*implied_source(evidence, variants));
  const auto evidence_of = [&](std::size_t) { return evidence; };
  read_all(*stack_people(evidence.records->people(), variants, evidence.records->has_dosages(),
                         evidence_of)
                .source);
}

void read_consumer(const std::string& path) {
  is_consumer_file(path);
  read_implied({open_consumer_file(path, "person", nullptr), nullptr, {}, false});
}

void read_vcf(const std::string& path, const std::string& index, const std::string& spill) {
  static const WantedSites wanted({"1", "1", "X"}, {1000, 5000, 3000}, {"rs2"});
  VcfOptions options;
  options.index = index;
  if (!index.empty()) options.wanted = &wanted;
  const VcfScan scan = scan_vcf(path, options, std::make_shared<ByteStore>(spill, 1 << 10), {});
  read_all(*scan.variants);
  read_all(*scan.blocks);
  preview_vcf(path);
  if (is_seekable(path)) {
    options.piece = {0, 2};
    const VcfScan listing = scan_vcf(path, options, nullptr, {});
    read_all(*open_listed_vcf(path, {listing.variants->variants(), listing.listed, {}, true}));
  }
  read_implied({scan.variants, scan.blocks, scan.block_ends, true});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Files files;
  if (size == 0) return 0;
  const auto [main, second, third] = files.write({reinterpret_cast<const char*>(data), size});
  try {
    if (data[0] == 'b') read_all(*open_bed(main, second, third));
    if (data[0] == 'p') read_all(*open_pgen(main, second, third));
    if (data[0] == 'g') read_all(*open_bgen(main, {second, false}, {}));
    if (data[0] == 'c') read_consumer(main);
    if (data[0] == 'v') read_vcf(main, second, files.path("spill"));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
