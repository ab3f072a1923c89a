#include "genotypes/vcf.h"

#include <algorithm>

#include <utility>

#include "genotypes/bytes.h"
#include "genotypes/chromosomes.h"
#include "genotypes/chunks.h"
#include "genotypes/lines.h"
#include "genotypes/vcf_index.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{1} << 23, kTaskBytes = std::size_t{1} << 17;
constexpr std::size_t kLongestRecord = std::size_t{1} << 28;

std::unique_ptr<RecordParser> make_parser(const VcfHeader& header) {
  return header.is_bcf ? make_bcf_parser(header) : make_vcf_parser(header);
}

// A file's records, a chunk of whole ones at a time.
class RecordChunks {
 public:
  RecordChunks(std::unique_ptr<ChunkReader> chunks, const VcfHeader& header, std::uint64_t skipped)
      : chunks_(std::move(chunks)),
        header_(header),
        parser_(make_parser(header)),
        skipped_(skipped) {}

  // The records last until the next call. There are none at the end of the file.
  const std::vector<std::string_view>& next(std::size_t bytes, const Workers& workers) {
    records_.clear();
    buffer_.drop_front(std::exchange(used_, 0));
    while (records_.empty() && (chunks_->append(buffer_, bytes, workers) || end_last_line())) {
      const std::size_t skipped = std::min<std::uint64_t>(skipped_, buffer_.text().size());
      buffer_.drop_front(skipped);
      skipped_ -= skipped;
      split();
    }
    return records_;
  }
  double progress() const { return chunks_->progress(); }

 private:
  void split() {
    for (std::string_view rest = buffer_.text();;) {
      const std::size_t bytes = parser_->record_bytes(rest);
      if (bytes == 0 && rest.size() > kLongestRecord) throw Malformed("a record does not end");
      if (bytes == 0) return;
      records_.push_back(rest.substr(0, bytes));
      rest.remove_prefix(bytes);
      used_ += bytes;
    }
  }

  // Editors leave a last line with no line break, and so does a cut.
  bool end_last_line() {
    if (buffer_.text().empty() && skipped_ == 0) return false;
    if (header_.is_bcf) throw Malformed("the file ends within a record");
    if (!chunks_->compressed() && !is_surely_whole(buffer_.text())) {
      throw Malformed("the last line has no line break, and may have been cut");
    }
    *buffer_.room(1) = '\n';
    buffer_.grow(1);
    skipped_ = 0;
    return true;
  }

  std::unique_ptr<ChunkReader> chunks_;
  const VcfHeader& header_;
  std::unique_ptr<RecordParser> parser_;
  std::uint64_t skipped_;
  ChunkBuffer buffer_;
  std::size_t used_ = 0;
  std::vector<std::string_view> records_;
};

// What one task found in its records. Its text points into the current chunk.
struct Findings {
  struct Row {
    Variant variant;
    StoredRow stored;
    std::int32_t block_end;  // negative for a variant
  };
  std::vector<Row> rows;
  std::vector<std::string_view> chromosomes;
  std::string_view example_id;
  std::uint64_t offset = 0;  // of its rows in the store
  std::uint64_t variants_seen = 0;
  bool has_blocks = false;
  std::array<bool, 3> fields_used{};
};

// One thread's way from records to findings.
class SiteDecoder {
 public:
  SiteDecoder(const VcfHeader& header, const VcfOptions& options)
      : parser_(make_parser(header)), people_(header.people.size()), options_(options) {}

  // Reuses the memory of `found`.
  void decode(const std::string_view* records, std::size_t count, ByteStore& store,
              Findings& found) {
    found.rows.clear();
    bytes_.clear();
    found_ = {std::move(found.rows), {}, {}};
    std::for_each_n(records, count, [&](std::string_view record) { add(record); });
    found_.offset = store.append(bytes_);
    found = std::move(found_);
  }

 private:
  void add(std::string_view record) {
    const VcfSite* const site = parser_->read_site(record);
    if (site == nullptr) return;
    if (site->id != ".") found_.example_id = site->id;
    if (found_.chromosomes.empty() || found_.chromosomes.back() != site->chr) move_to(site->chr);
    try {
      site->is_reference() ? add_reference(*site) : add_variants(*site);
    } catch (const Malformed& problem) {
      throw Malformed("at " + excerpt(std::string(site->chr) + ":" + std::to_string(site->pos)) +
                      ", " + problem.what());
    }
  }

  void move_to(std::string_view chr) {
    found_.chromosomes.push_back(chr);
    const std::string key = chromosome_key(chr);
    may_be_haploid_ = key == "X" || key == "Y" || key == "MT";
    if (options_.wanted != nullptr) positions_ = &options_.wanted->on(chr);
  }

  bool wants(std::int64_t first, std::int64_t last) const {
    return positions_ == nullptr || positions_->any_within(first, last);
  }
  // Trimming shared bases can move a variant anywhere within its REF allele.
  bool wants(const VcfSite& site) const {
    const auto length = static_cast<std::int64_t>(std::max<std::size_t>(site.ref.size(), 1));
    return wants(site.pos, site.pos + length - 1) || options_.wanted->has_id(site.id);
  }

  DosageField choose_field() {
    for (const DosageField field : {DosageField::kDS, DosageField::kGP, DosageField::kGT}) {
      const bool allowed = !options_.field || field == options_.field || field == DosageField::kGT;
      if (allowed && parser_->has(field)) return field;
    }
    refuse_field(options_.field ? "the chosen field is absent" : "it has no GT, DS or GP field");
  }

  void keep(const VcfSite& site, std::string_view alt, std::int32_t block_end) {
    const Variant variant{site.chr,
                          site.pos,
                          site.id == "." ? std::string_view() : site.id,
                          known_allele(alt),
                          known_allele(site.ref),
                          0,
                          !site.provisional_ref};
    found_.rows.push_back({variant, encode_row(row_, people_, bytes_), block_end});
  }

  void add_variants(const VcfSite& site) {
    const bool wanted = wants(site);
    for (std::uint32_t k = 0; k < site.alts.size(); ++k) {
      if (VcfSite::is_unlisted(site.alts[k])) continue;
      ++found_.variants_seen;
      if (!wanted) continue;
      const DosageField field = choose_field();
      found_.fields_used[static_cast<int>(field)] = true;
      parser_->read_row({k + 1, field, may_be_haploid_}, row_);
      keep(site, site.alts[k], -1);
    }
  }

  // A record with no ALT allele. Its first base is a variant too, as its REF allele is known.
  void add_reference(const VcfSite& site) {
    const bool is_block = site.end >= site.pos;
    found_.has_blocks = found_.has_blocks || is_block;
    ++found_.variants_seen;
    const bool wants_block = is_block && wants(site.pos, site.end);
    if (!wants_block && !wants(site)) return;
    parser_->read_row({1, DosageField::kGT, may_be_haploid_}, row_);
    if (parser_->has(DosageField::kGT)) found_.fields_used.back() |= is_block;
    const std::vector<bool> unsupported = parser_->unsupported_calls();
    for (std::size_t i = 0; i < people_ && !row_.is_packed; ++i) {
      if (unsupported[i]) row_.dosages[i] = kNoDosage;
    }
    for (std::size_t i = 0; i < people_ && row_.is_packed; ++i) {
      if (unsupported[i]) set_call(row_.calls.data(), i, kMissing);
    }
    if (wants_block) keep(site, "", site.end);
    if (wants(site)) keep(site, "", -1);
  }

  std::unique_ptr<RecordParser> parser_;
  std::size_t people_;
  const VcfOptions& options_;
  const WantedSites::Positions* positions_ = nullptr;
  bool may_be_haploid_ = false;
  DecodedRow row_;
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
      const std::vector<std::string_view>& records = chunks.next(kChunkBytes, overall);
      if (records.empty()) break;
      decode(records, overall);
    }
    scan_.variants = decoded_source(store_, std::move(variants_.rows), std::move(variants_.table),
                                    header_.people);
    scan_.blocks =
        decoded_source(store_, std::move(blocks_.rows), std::move(blocks_.table), header_.people);
    return std::move(scan_);
  }

 private:
  struct Kept {
    VariantTable table;
    std::vector<StoredRow> rows;
  };

  void decode(const std::vector<std::string_view>& records, const Workers& workers) {
    std::vector<std::size_t> starts{0};
    for (std::size_t k = 1; k < records.size(); ++k) {
      if (records[k].data() - records[starts.back()].data() >= std::ptrdiff_t{kTaskBytes})
        starts.push_back(k);
    }
    starts.push_back(records.size());
    while (decoders_.size() < std::min(workers.threads, starts.size()))
      decoders_.emplace_back(header_, options_);
    findings_.resize(std::max(findings_.size(), starts.size() - 1));
    parallel_for(starts.size() - 1, workers, [&](std::size_t task, std::size_t worker) {
      decoders_[worker].decode(&records[starts[task]], starts[task + 1] - starts[task], *store_,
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
    }
    for (const std::string_view chr : found.chromosomes) variants_.table.add_chromosome(chr);
    if (scan_.example_id.empty()) scan_.example_id = found.example_id;
    scan_.variants_seen += found.variants_seen;
    scan_.has_blocks = scan_.has_blocks || found.has_blocks;
    for (std::size_t k = 0; k < 3; ++k) scan_.fields_used[k] |= found.fields_used[k];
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

Error unreadable(const std::string& path, const Malformed& problem) {
  return Error{"'" + path + "' is truncated or malformed: " + problem.what() + "."};
}

}  // namespace

VcfScan scan_vcf(const std::string& path, const VcfOptions& options,
                 const std::shared_ptr<ByteStore>& store, const Workers& workers) {
  const VcfHeader header = read_vcf_header(path);
  if (header.people.size() == 0) throw Error("'" + path + "' holds no people.");
  Scanner scanner(header, options, store);
  const bool indexed = !options.index.empty() && options.wanted != nullptr && is_bgzf(path);
  std::unique_ptr<ChunkReader> chunks;
  try {
    chunks = indexed
                 ? read_chunks(path, indexed_ranges(path, options.index, header, *options.wanted))
                 : read_chunks(path);
  } catch (const Malformed& problem) {
    throw Error("The index '" + options.index + "' is stale or corrupt: " + problem.what() +
                ". Index '" + path + "' again, or delete the index.");
  }
  try {
    return scanner.run({std::move(chunks), header, indexed ? 0 : header.bytes}, workers);
  } catch (const Malformed& problem) {
    if (!indexed) throw unreadable(path, problem);
    throw Error(unreadable(path, problem).what() +
                (" Or its index '" + options.index + "' is stale."));
  }
}

bool lists_only_differences(const std::string& path, const VcfHeader& header) {
  const std::size_t people = header.people.size();
  if (people == 0 || people > 4) return false;
  std::size_t sites = 0, reference_sites = 0;
  try {
    RecordChunks chunks(read_chunks(path), header, header.bytes);
    const std::unique_ptr<RecordParser> parser = make_parser(header);
    for (const std::string_view record : chunks.next(std::size_t{1} << 19, {})) {
      const VcfSite* const site = parser->read_site(record);
      // Callers keep the candidates that they rejected, as filtered calls of 0/0.
      if (site == nullptr || site->failed_filter) continue;
      if (!parser->has(DosageField::kGT) || parser->has(DosageField::kDS)) return false;
      ++sites;
      reference_sites += all_are_reference(*parser, *site, people) ? 1 : 0;
    }
  } catch (const Malformed& problem) {
    throw unreadable(path, problem);
  }
  // Among several people, most sites of an array have a carrier too, so more are needed to tell.
  return sites >= (people == 1 ? 1 : 25 * people) && reference_sites <= sites / 100;
}

}  // namespace pgsbayes
