#include "genotypes/vcf/vcf_chunks.h"

#include <algorithm>
#include <utility>

#include "genotypes/io/bytes.h"

namespace pgsbayes {

RecordChunks::RecordChunks(std::unique_ptr<ChunkReader> chunks, const VcfHeader& header,
                           std::uint64_t skipped)
    : chunks_(std::move(chunks)),
      header_(header),
      parser_(make_parser(header)),
      skipped_(skipped) {}

const std::vector<VcfRecord>& RecordChunks::next(std::size_t bytes, const Workers& workers) {
  records_.clear();
  drop(std::exchange(used_, 0));
  while (records_.empty() && (chunks_->append(buffer_, bytes, workers) || end_last_line())) {
    const std::size_t skipped = std::min<std::uint64_t>(skipped_, buffer_.text().size());
    drop(skipped);
    skipped_ -= skipped;
    split();
  }
  return records_;
}

void RecordChunks::drop(std::size_t bytes) {
  buffer_.drop_front(bytes);
  dropped_ += bytes;
}

void RecordChunks::split() {
  constexpr std::size_t kLongestRecord = std::size_t{1} << 28;
  for (std::string_view rest = buffer_.text();;) {
    const std::size_t bytes = parser_->record_bytes(rest);
    if (bytes == 0 && rest.size() > kLongestRecord) throw Malformed("a record does not end");
    if (bytes == 0) return;
    records_.push_back({rest.substr(0, bytes), next_place()});
    rest.remove_prefix(bytes);
    used_ += bytes;
  }
}

// Editors leave a last line with no line break, and so does a cut.
bool RecordChunks::end_last_line() {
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

}  // namespace pgsbayes
