#include "genotypes/decoded.h"

#ifndef _WIN32
#include <unistd.h>
#endif

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <utility>

#include "support/error.h"

namespace pgsbayes {
namespace {

constexpr DosageUnits kFourthDecimal = kOneCopy / 10'000;

std::size_t form_bytes(StoredRow::Form form, std::size_t people) {
  if (form == StoredRow::kCalls) return packed_bytes(people);
  return people * (form == StoredRow::kFourDecimals ? 2 : 4);
}

template <DosageUnits kStep>
bool all_multiples(const std::vector<DosageUnits>& dosages) {
  return std::all_of(dosages.begin(), dosages.end(),
                     [](DosageUnits units) { return units % kStep == 0 || units == kNoDosage; });
}

// kNoDosage becomes the highest number in every form.
template <typename Stored, DosageUnits kStep>
void decode(const std::uint8_t* bytes, std::size_t people, double* dosages) {
  static constexpr std::array<double, 2> kScale{double{kStep} / kOneCopy, kMissingDosage};
  for (std::size_t i = 0; i < people; ++i) {
    Stored steps;
    std::memcpy(&steps, bytes + i * sizeof steps, sizeof steps);
    dosages[i] = steps * kScale[steps == kNoDosage / kStep ? 1 : 0];
  }
}

class DecodedReader final : public StoredRowReader {
 public:
  DecodedReader(const ByteStore& store, const std::vector<StoredRow>& rows, std::size_t people)
      : StoredRowReader(people), store_(store), rows_(rows) {}

 private:
  RowBytes fetch(std::uint32_t variant) override {
    const StoredRow& row = rows_[variant];
    const std::size_t bytes = form_bytes(row.form, people()) + (row.has_ploidy ? people() : 0);
    return {row, store_.read(row.offset, bytes, scratch_)};
  }

  const ByteStore& store_;
  const std::vector<StoredRow>& rows_;
  std::vector<std::uint8_t> scratch_;
};

class DecodedSource final : public GenotypeSource {
 public:
  DecodedSource(std::shared_ptr<const ByteStore> store, std::vector<StoredRow> rows,
                VariantTable variants, PersonTable people)
      : store_(std::move(store)),
        rows_(std::move(rows)),
        has_dosages_(std::any_of(rows_.begin(), rows_.end(), [](const StoredRow& row) {
          return row.form != StoredRow::kCalls;
        })) {
    variants_ = std::move(variants);
    people_ = std::move(people);
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<DecodedReader>(*store_, rows_, people_.size());
  }
  bool has_dosages() const override { return has_dosages_; }

 private:
  std::shared_ptr<const ByteStore> store_;
  std::vector<StoredRow> rows_;
  bool has_dosages_;
};

}  // namespace

StoredRow encode_row(const DecodedRow& row, std::size_t people, std::vector<std::uint8_t>& bytes) {
  StoredRow stored{bytes.size(), StoredRow::kCalls, !row.ploidy.empty()};
  if (!row.is_packed && !all_multiples<kOneCopy>(row.dosages)) {
    const bool is_short = all_multiples<kFourthDecimal>(row.dosages);
    stored.form = is_short ? StoredRow::kFourDecimals : StoredRow::kUnits;
  }
  bytes.resize(bytes.size() + form_bytes(stored.form, people));
  std::uint8_t* const out = bytes.data() + stored.offset;
  const DosageUnits* const dosages = row.dosages.data();
  if (row.is_packed) {
    std::copy(row.calls.begin(), row.calls.end(), out);
  } else if (stored.form == StoredRow::kCalls) {
    static constexpr std::array<Call, 5> kCalls{kZero, kOne, kTwo, kMissing, kMissing};
    pack_calls(people, out, [dosages](std::size_t i) { return kCalls[dosages[i] / kOneCopy]; });
  } else if (stored.form == StoredRow::kFourDecimals) {
    for (std::size_t i = 0; i < people; ++i) {
      const auto steps = static_cast<std::uint16_t>(dosages[i] / kFourthDecimal);
      std::memcpy(out + i * sizeof steps, &steps, sizeof steps);
    }
  } else {
    std::memcpy(out, dosages, people * sizeof *dosages);
  }
  bytes.insert(bytes.end(), row.ploidy.begin(), row.ploidy.end());
  return stored;
}

const StoredRowReader::RowBytes& StoredRowReader::row_of(std::uint32_t variant) {
  if (std::exchange(variant_, std::nullopt) != variant) fetched_ = fetch(variant);
  variant_ = variant;
  return fetched_;
}

void StoredRowReader::read_calls(const std::uint32_t* variants, std::size_t count,
                                 std::uint8_t* calls) {
  for (std::size_t k = 0; k < count; ++k, calls += packed_bytes(people())) {
    const auto [row, bytes] = row_of(variants[k]);
    if (row.form == StoredRow::kCalls) {
      std::copy_n(bytes, packed_bytes(people()), calls);
    } else {
      GenotypeReader::read_calls(variants + k, 1, calls);
    }
  }
}

void StoredRowReader::read_dosages(std::uint32_t variant, double* dosages) {
  const auto [row, bytes] = row_of(variant);
  if (row.form == StoredRow::kCalls) {
    unpack_calls(bytes, people(), dosages);
  } else if (row.form == StoredRow::kFourDecimals) {
    decode<std::uint16_t, kFourthDecimal>(bytes, people(), dosages);
  } else {
    decode<DosageUnits, 1>(bytes, people(), dosages);
  }
}

bool StoredRowReader::read_ploidy(std::uint32_t variant, std::uint8_t* ploidy) {
  const auto [row, bytes] = row_of(variant);
  if (row.has_ploidy) std::copy_n(bytes + form_bytes(row.form, people()), people(), ploidy);
  return row.has_ploidy;
}

// Nameless while open, where the system allows, so that nothing is left however R ends.
class ByteStore::SpillFile {
 public:
  explicit SpillFile(std::string path)
      : path_(std::move(path)), file_(std::fopen(path_.c_str(), "w+b")) {
    if (file_ == nullptr) fail("create");
    std::remove(path_.c_str());
  }
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile() {
    std::fclose(file_);
    std::remove(path_.c_str());
  }

  void append(const std::vector<std::uint8_t>& bytes) {
    const std::size_t written = std::fwrite(bytes.data(), 1, bytes.size(), file_);
    if (written != bytes.size() || std::fflush(file_) != 0) fail("write");
  }

  void read(std::uint64_t offset, std::vector<std::uint8_t>& out) {
#ifdef _WIN32
    const std::lock_guard<std::mutex> lock(position_);
    if (_fseeki64(file_, static_cast<std::int64_t>(offset), SEEK_SET) != 0) fail("read");
    if (std::fread(out.data(), 1, out.size(), file_) != out.size()) fail("read");
#else
    // Threads and forked processes share the file, so none may move its position.
    const ssize_t got = pread(fileno(file_), out.data(), out.size(), static_cast<off_t>(offset));
    if (got != static_cast<ssize_t>(out.size())) fail("read");
#endif
  }

 private:
  [[noreturn]] void fail(const std::string& verb) const {
    throw Error("Cannot " + verb + " '" + path_ + "', which holds decoded genotypes. If its disk " +
                "is full, set TMPDIR to a larger one before starting R.");
  }

  std::string path_;
  std::FILE* file_;
#ifdef _WIN32
  std::mutex position_;
#endif
};

ByteStore::ByteStore(std::string spill_path, std::uint64_t memory_budget)
    : spill_path_(std::move(spill_path)), budget_(memory_budget) {}

ByteStore::~ByteStore() = default;

std::uint64_t ByteStore::append(const std::vector<std::uint8_t>& bytes) {
  if (bytes.empty()) return 0;
  const std::lock_guard<std::mutex> lock(appending_);
  if (size_ + bytes.size() <= budget_) {
    pieces_.push_back(bytes);
    starts_.push_back(size_);
    in_memory_ += bytes.size();
  } else {
    if (!spill_) spill_ = std::make_unique<SpillFile>(spill_path_);
    spill_->append(bytes);
  }
  return std::exchange(size_, size_ + bytes.size());
}

const std::uint8_t* ByteStore::read(std::uint64_t offset, std::size_t bytes,
                                    std::vector<std::uint8_t>& scratch) const {
  if (offset < in_memory_) {
    const auto piece =
        std::upper_bound(starts_.begin(), starts_.end(), offset) - starts_.begin() - 1;
    return pieces_[piece].data() + (offset - starts_[piece]);
  }
  scratch.resize(bytes);
  spill_->read(offset - in_memory_, scratch);
  return scratch.data();
}

SourcePtr decoded_source(std::shared_ptr<const ByteStore> store, std::vector<StoredRow> rows,
                         VariantTable variants, PersonTable people) {
  return std::make_shared<DecodedSource>(std::move(store), std::move(rows), std::move(variants),
                                         std::move(people));
}

}  // namespace pgsbayes
