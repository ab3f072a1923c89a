#include "genotypes/vcf/vcf_listed.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "genotypes/vcf/vcf_chunks.h"
#include "genotypes/vcf/vcf_rows.h"

namespace pgsbayes {
namespace {

struct ListedFile {
  FileVersion version;
  VcfHeader header;
  std::vector<ListedRow> rows;
  std::optional<DosageField> field;
  bool has_dosages;
};

class ListedReader final : public StoredRowReader {
 public:
  ListedReader(const ListedFile& file, const VariantTable& variants)
      : StoredRowReader(file.header.people.size()),
        file_(file),
        variants_(variants),
        decoder_(file.header, file.field) {}

 private:
  RowBytes fetch(std::uint32_t variant) override {
    const StoredRow row = decode(variant);
    if (row.form != StoredRow::kCalls && !file_.has_dosages) {
      throw Error(
          "'" + file_.version.path() +
          "' has calls of more than two alleles, which need the whole file decoded at once. Set "
          "`options(pgsbayes.vcf_genotypes = Inf)`, and use no future plan.");
    }
    return {row, bytes_.data()};
  }

  StoredRow decode(std::uint32_t variant) {
    const ListedRow& row = file_.rows[variant];
    try {
      const VcfSite* const site = decoder_.read_site(record_of(row));
      if (site == nullptr || site->pos != variants_.pos(variant) ||
          row.allele > site->alts.size()) {
        throw Malformed("the record changed while in use");
      }
      bytes_.clear();
      return encode_row(decoder_.read_row(row.allele), people(), bytes_);
    } catch (const Malformed& problem) {
      file_.version.check();
      throw unreadable_vcf(file_.version.path(),
                           at_site(variants_[variant].chr, variants_.pos(variant), problem));
    }
  }

  std::string_view record_of(const ListedRow& row) {
    if (chunks_) {
      const std::vector<VcfRecord>& held = chunks_->records();
      const auto found =
          std::partition_point(held.begin(), held.end(),
                               [&](const VcfRecord& record) { return record.place < row.place; });
      if (found != held.end() && found->place == row.place) return found->bytes;
    }
    if (!chunks_ || chunks_->next_place() != row.place) {
      chunks_ = std::make_unique<RecordChunks>(read_chunks_from(file_.version.path(), row.place),
                                               file_.header, 0);
    }
    constexpr std::size_t kLeastBytes = 1 << 16;
    const std::vector<VcfRecord>& read =
        chunks_->next(std::max<std::size_t>(row.bytes, kLeastBytes), {});
    file_.version.check();
    if (read.empty()) throw Malformed("the file ends early");
    return read[0].bytes;
  }

  const ListedFile& file_;
  const VariantTable& variants_;
  RowDecoder decoder_;
  std::unique_ptr<RecordChunks> chunks_;
  std::vector<std::uint8_t> bytes_;
};

class ListedSource final : public GenotypeSource {
 public:
  ListedSource(const std::string& path, VcfListing listing)
      : file_{FileVersion(path), read_vcf_header(path), std::move(listing.rows), listing.field,
              listing.has_dosages} {
    variants_ = std::move(listing.variants);
    people_ = file_.header.people;
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<ListedReader>(file_, variants_);
  }
  bool has_dosages() const override { return file_.has_dosages; }

 private:
  ListedFile file_;
};

}  // namespace

SourcePtr open_listed_vcf(const std::string& path, VcfListing listing) {
  return std::make_shared<ListedSource>(path, std::move(listing));
}

}  // namespace pgsbayes
