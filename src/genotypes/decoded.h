#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "genotypes/source.h"

namespace pgsbayes {

// Finding a VCF's variants takes a pass over it, so their genotypes are usually decoded in that
// pass, and kept in the forms below.

// Dosages in whole units hold a file's decimals exactly.
using DosageUnits = std::uint32_t;
constexpr DosageUnits kOneCopy = 1'000'000'000, kNoDosage = 0xFFFFFFFF;

// One variant's genotypes, as either calls or dosages.
struct DecodedRow {
  bool is_packed = false;
  std::vector<std::uint8_t> calls;
  std::vector<DosageUnits> dosages;
  std::vector<std::uint8_t> ploidy;  // empty unless asked for
};

// Where a row lies in a store, and in which form.
struct StoredRow {
  enum Form : std::uint8_t { kCalls, kFourDecimals, kUnits };
  std::uint64_t offset;
  Form form;
  bool has_ploidy;
};

// Appends the row to `bytes` in the smallest form that loses nothing.
StoredRow encode_row(const DecodedRow& row, std::size_t people, std::vector<std::uint8_t>& bytes);

// Reads rows in the forms of encode_row(), wherever they come from.
class StoredRowReader : public GenotypeReader {
 public:
  using GenotypeReader::GenotypeReader;

  void read_calls(const std::uint32_t* variants, std::size_t count, std::uint8_t* calls) final;
  void read_dosages(std::uint32_t variant, double* dosages) final;
  bool read_ploidy(std::uint32_t variant, std::uint8_t* ploidy) final;

 protected:
  struct RowBytes {
    StoredRow row;
    const std::uint8_t* bytes;  // which last until the next fetch
  };
  virtual RowBytes fetch(std::uint32_t variant) = 0;

 private:
  const RowBytes& row_of(std::uint32_t variant);

  std::optional<std::uint32_t> variant_;
  RowBytes fetched_{};
};

// Bytes in memory up to a budget, and after that in a temporary file. Any thread may append,
// but all appends come before any read.
class ByteStore {
 public:
  ByteStore(std::string spill_path, std::uint64_t memory_budget);
  ~ByteStore();

  // Returns the offset of the first byte.
  std::uint64_t append(const std::vector<std::uint8_t>& bytes);
  // A span within one append. It may lie in `scratch`.
  const std::uint8_t* read(std::uint64_t offset, std::size_t bytes,
                           std::vector<std::uint8_t>& scratch) const;

 private:
  class SpillFile;

  std::mutex appending_;
  std::string spill_path_;
  std::uint64_t budget_, in_memory_ = 0, size_ = 0;
  std::vector<std::vector<std::uint8_t>> pieces_;
  std::vector<std::uint64_t> starts_;
  std::unique_ptr<SpillFile> spill_;
};

SourcePtr decoded_source(std::shared_ptr<const ByteStore> store, std::vector<StoredRow> rows,
                         VariantTable variants, PersonTable people);

}  // namespace pgsbayes
