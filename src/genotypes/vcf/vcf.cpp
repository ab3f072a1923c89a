#include "genotypes/vcf/vcf.h"

#include <algorithm>
#include <utility>

#include "genotypes/table_source.h"
#include "genotypes/vcf/vcf_chunks.h"
#include "genotypes/vcf/vcf_rows.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{1} << 23, kTaskBytes = std::size_t{1} << 17;

// What one task found in its records. Its text points into the current chunk.
struct Findings {
  struct Row {
    Variant variant;
    StoredRow stored;
    ListedRow listed;
    std::int32_t block_end;  // negative for a variant
  };
  std::vector<Row> rows;
  std::vector<std::string_view> chromosomes;
  std::string_view example_id;
  std::uint64_t offset = 0;  // of its rows in the store
  std::uint64_t variants_seen = 0;
  bool has_blocks = false;
  std::array<bool, kDosageFields.size()> fields_used{};
};

// One thread's way from records to findings.
class SiteDecoder {
 public:
  SiteDecoder(const VcfHeader& header, const VcfOptions& options, ByteStore* store)
      : decoder_(header, options.field),
        people_(header.people.size()),
        options_(options),
        store_(store) {}

  // Reuses the memory of `found`.
  void decode(const VcfRecord* records, std::size_t count, Findings& found) {
    found.rows.clear();
    bytes_.clear();
    found_ = {std::move(found.rows), {}, {}};
    found_.rows.reserve(count);
    std::for_each_n(records, count, [&](const VcfRecord& record) { add(record); });
    if (store_ != nullptr) found_.offset = store_->append(bytes_);
    found = std::move(found_);
  }

 private:
  void add(const VcfRecord& record) {
    const VcfSite* const site = decoder_.read_site(record.bytes);
    if (site == nullptr) return;
    record_ = record;
    if (site->id != ".") found_.example_id = site->id;
    if (found_.chromosomes.empty() || found_.chromosomes.back() != site->chr) move_to(site->chr);
    try {
      site->is_reference() ? add_reference(*site) : add_variants(*site);
    } catch (const Malformed& problem) {
      throw at_site(site->chr, site->pos, problem);
    }
  }

  void move_to(std::string_view chr) {
    found_.chromosomes.push_back(chr);
    if (options_.wanted != nullptr) positions_ = &options_.wanted->on(chr);
  }

  bool wants(std::int64_t first, std::int64_t last) {
    return positions_ == nullptr || positions_->any_within(first, last, near_);
  }
  // Trimming shared bases can move a variant anywhere within its REF allele.
  bool wants(const VcfSite& site) {
    const auto length = static_cast<std::int64_t>(std::max<std::size_t>(site.ref.size(), 1));
    return wants(site.pos, site.pos + length - 1) || options_.wanted->has_id(site.id);
  }

  void keep(const VcfSite& site, std::uint32_t allele, std::int32_t block_end) {
    // Filled in place: copying what was just written piece by piece stalls the processor.
    Findings::Row& row = found_.rows.emplace_back();
    row.variant.chr = site.chr;
    row.variant.pos = site.pos;
    if (site.id != ".") row.variant.id = site.id;
    if (allele > 0) row.variant.counted = known_allele(site.alts[allele - 1]);
    row.variant.other = known_allele(site.ref);
    row.variant.other_is_ref = !site.provisional_ref;
    row.listed = {record_.place, static_cast<std::uint32_t>(record_.bytes.size()), allele};
    row.block_end = block_end;
    if (store_ == nullptr) return;
    const DecodedRow& decoded =
        block_end < 0 ? decoder_.read_row(allele) : decoder_.read_block(block_end);
    row.stored = encode_row(decoded, people_, bytes_);
  }

  void add_variants(const VcfSite& site) {
    const bool wanted = wants(site);
    for (std::uint32_t k = 0; k < site.alts.size(); ++k) {
      if (VcfSite::is_unlisted(site.alts[k])) continue;
      ++found_.variants_seen;
      if (!wanted) continue;
      found_.fields_used[static_cast<int>(decoder_.field())] = true;
      keep(site, k + 1, -1);
    }
  }

  // A record with no ALT allele. Its first base is a variant too, as its REF allele is known.
  void add_reference(const VcfSite& site) {
    ++found_.variants_seen;
    for (const std::int32_t end : decoder_.block_ends()) {
      found_.has_blocks = true;
      if (!wants(site.pos, end)) continue;
      found_.fields_used.back() |= decoder_.has(DosageField::kGT);
      keep(site, 0, end);
    }
    if (wants(site)) keep(site, 0, -1);
  }

  RowDecoder decoder_;
  std::size_t people_;
  const VcfOptions& options_;
  ByteStore* store_;
  const WantedSites::Positions* positions_ = nullptr;
  std::size_t near_ = 0;
  VcfRecord record_{};
  std::vector<std::uint8_t> bytes_;
  Findings found_;
};

class Scanner {
 public:
  Scanner(const VcfHeader& header, const VcfOptions& options, std::shared_ptr<ByteStore> store)
      : header_(header), options_(options), store_(std::move(store)) {}

  VcfScan run(RecordChunks chunks, const Workers& workers) {
    const Workers overall{workers.threads, [&](double) { workers.poll(chunks.progress()); }};
    for (;;) {
      const std::vector<VcfRecord>& records = chunks.next(kChunkBytes, overall);
      if (records.empty()) break;
      decode(records, overall);
    }
    return finish();
  }

  VcfScan finish() {
    scan_.variants = source_of(std::move(variants_));
    scan_.blocks = source_of(std::move(blocks_));
    return std::move(scan_);
  }

 private:
  struct Kept {
    VariantTable table;
    std::vector<StoredRow> rows;
  };

  SourcePtr source_of(Kept kept) const {
    if (!store_) return open_table(std::move(kept.table));
    return decoded_source(store_, std::move(kept.rows), std::move(kept.table), header_.people);
  }

  void decode(const std::vector<VcfRecord>& records, const Workers& workers) {
    std::vector<std::size_t> starts{0};
    for (std::size_t k = 1; k < records.size(); ++k) {
      if (records[k].bytes.data() - records[starts.back()].bytes.data() >=
          std::ptrdiff_t{kTaskBytes})
        starts.push_back(k);
    }
    starts.push_back(records.size());
    while (decoders_.size() < std::min(workers.threads, starts.size()))
      decoders_.emplace_back(header_, options_, store_.get());
    findings_.resize(std::max(findings_.size(), starts.size() - 1));
    parallel_for(starts.size() - 1, workers, [&](std::size_t task, std::size_t worker) {
      decoders_[worker].decode(&records[starts[task]], starts[task + 1] - starts[task],
                               findings_[task]);
    });
    for (std::size_t task = 0; task + 1 < starts.size(); ++task) absorb(findings_[task]);
  }

  void absorb(const Findings& found) {
    for (const Findings::Row& row : found.rows) {
      Kept& kept = row.block_end < 0 ? variants_ : blocks_;
      kept.table.push_back(row.variant);
      kept.rows.push_back(
          {found.offset + row.stored.offset, row.stored.form, row.stored.has_ploidy});
      if (row.block_end >= 0) scan_.block_ends.push_back(row.block_end);
      if (row.block_end < 0 && !store_) scan_.listed.push_back(row.listed);
    }
    for (const std::string_view chr : found.chromosomes) variants_.table.add_chromosome(chr);
    if (scan_.example_id.empty()) scan_.example_id = found.example_id;
    scan_.variants_seen += found.variants_seen;
    scan_.has_blocks = scan_.has_blocks || found.has_blocks;
    for (std::size_t k = 0; k < kDosageFields.size(); ++k)
      scan_.fields_used[k] |= found.fields_used[k];
  }

  const VcfHeader& header_;
  const VcfOptions& options_;
  std::shared_ptr<ByteStore> store_;
  std::vector<SiteDecoder> decoders_;
  std::vector<Findings> findings_;
  Kept variants_, blocks_;
  VcfScan scan_;
};

bool all_are_reference(RecordParser& parser, const VcfSite& site, std::size_t people) {
  DecodedRow row;
  for (std::uint32_t k = 0; k < std::max<std::size_t>(site.alts.size(), 1); ++k) {
    parser.read_row({k + 1, DosageField::kGT, false}, row);
    for (std::size_t i = 0; i < people; ++i) {
      if (row.is_packed ? call_at(row.calls.data(), i) != kZero : row.dosages[i] != 0) return false;
    }
  }
  return true;
}

}  // namespace

VcfScan scan_vcf(const std::string& path, const VcfOptions& options,
                 const std::shared_ptr<ByteStore>& store, const Workers& workers) {
  const VcfHeader header = read_vcf_header(path);
  if (header.people.size() == 0) throw Error("'" + path + "' holds no people.");
  Scanner scanner(header, options, store);
  // Older indexes take a block that has only LEN for a single base.
  const bool indexed = !options.index.empty() && !header.has_block_lengths &&
                       options.wanted != nullptr && is_bgzf(path);
  std::unique_ptr<ChunkReader> chunks;
  try {
    chunks = indexed ? read_chunks(path, indexed_ranges(path, options.index, header,
                                                        *options.wanted, options.piece))
                     : read_chunks(path);
  } catch (const Malformed& problem) {
    throw Error("The index '" + options.index + "' is stale or corrupt: " + problem.what() +
                ". Index '" + path + "' again, or delete the index.");
  }
  // Without a usable index, the first piece is the whole file.
  if (!indexed && options.piece.index > 0) return scanner.finish();
  try {
    return scanner.run({std::move(chunks), header, indexed ? 0 : header.bytes}, workers);
  } catch (const Malformed& problem) {
    if (!indexed) throw unreadable_vcf(path, problem);
    throw Error(unreadable_vcf(path, problem).what() +
                (" Or its index '" + options.index + "' is stale."));
  }
}

VcfPreview preview_vcf(const std::string& path) {
  const VcfHeader header = read_vcf_header(path);
  const std::size_t people = header.people.size();
  VcfPreview preview;
  if (people == 0 || people > 4) return preview;
  std::size_t sites = 0, reference_sites = 0;
  bool has_only_calls = true;
  try {
    RecordChunks chunks(read_chunks(path), header, header.bytes);
    const std::unique_ptr<RecordParser> parser = make_parser(header);
    for (const VcfRecord& record : chunks.next(std::size_t{1} << 19, {})) {
      const VcfSite* const site = parser->read_site(record.bytes);
      if (site == nullptr) continue;
      if (preview.first_sites.size() < VcfPreview::kSites) {
        preview.first_sites.push_back({site->chr, site->pos, {}, {}, {}});
      }
      // Callers keep the candidates that they rejected, as filtered calls of 0/0.
      if (site->failed_filter) continue;
      has_only_calls = has_only_calls && parser->has(DosageField::kGT) &&
                       !parser->has(DosageField::kDS) && !parser->has(DosageField::kHDS) &&
                       !parser->has(DosageField::kAP);
      ++sites;
      reference_sites += has_only_calls && all_are_reference(*parser, *site, people) ? 1 : 0;
    }
  } catch (const Malformed& problem) {
    throw unreadable_vcf(path, problem);
  }
  // Among several people, most sites of an array have a carrier too, so more are needed to tell.
  preview.lists_only_differences =
      has_only_calls && sites >= (people == 1 ? 1 : 25 * people) && reference_sites <= sites / 100;
  return preview;
}

}  // namespace pgsbayes
