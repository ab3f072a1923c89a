#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "genotypes/io/chunks.h"
#include "genotypes/vcf/vcf_record.h"

namespace pgsbayes {

struct VcfRecord {
  std::string_view bytes;
  std::uint64_t place;  // for read_chunks_from()
};

// A file's records, a chunk of whole ones at a time.
class RecordChunks {
 public:
  RecordChunks(std::unique_ptr<ChunkReader> chunks, const VcfHeader& header, std::uint64_t skipped);

  // Reads about `bytes` more. There are no records at the end of the file.
  const std::vector<VcfRecord>& next(std::size_t bytes, const Workers& workers);
  // Those of the last call to next().
  const std::vector<VcfRecord>& records() const { return records_; }
  std::uint64_t next_place() { return chunks_->place_of(dropped_ + used_); }
  double progress() const { return chunks_->progress(); }

 private:
  void drop(std::size_t bytes);
  void split();
  bool end_last_line();

  std::unique_ptr<ChunkReader> chunks_;
  const VcfHeader& header_;
  std::unique_ptr<RecordParser> parser_;
  std::uint64_t skipped_, dropped_ = 0;
  ChunkBuffer buffer_;
  std::size_t used_ = 0;
  std::vector<VcfRecord> records_;
};

}  // namespace pgsbayes
