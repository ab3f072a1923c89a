#include "genotypes/io/chunks.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <limits>
#include <utility>

#include "genotypes/io/bytes.h"
#include "support/codecs.h"
#include "support/input_stream.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kHeaderBytes = 18, kFooterBytes = 8, kBlockBytes = 1 << 16;

bool is_block_header(std::string_view header) {
  using std::string_view_literals::operator""sv;
  return header.substr(0, 4) == "\x1f\x8b\x08\x04" && header.substr(10, 6) == "\6\0BC\2\0"sv;
}

class StreamChunks final : public ChunkReader {
 public:
  explicit StreamChunks(const std::string& path) : stream_(path) {}

  // In steps, so that a small file needs only a small buffer.
  bool append(ChunkBuffer& buffer, std::size_t bytes, const Workers& /*workers*/) override {
    constexpr std::size_t kStep = 1 << 16;
    for (std::size_t added = 0; added < bytes; added += kStep) {
      const std::size_t step = stream_.read(buffer.room(kStep), kStep);
      buffer.grow(step);
      if (step < kStep) return added + step > 0;
    }
    return true;
  }
  std::uint64_t place_of(std::uint64_t appended) override { return appended; }
  double progress() const override { return stream_.progress(); }
  bool compressed() const override { return stream_.compressed(); }

 private:
  InputStream stream_;
};

class PlainChunks final : public ChunkReader {
 public:
  PlainChunks(const std::string& path, std::uint64_t start)
      : file_(path), start_(std::min(start, file_.size())), next_(start_) {}

  bool append(ChunkBuffer& buffer, std::size_t bytes, const Workers& /*workers*/) override {
    bytes = std::min<std::uint64_t>(bytes, file_.size() - next_);
    file_.read_at(next_, buffer.room(bytes), bytes);
    buffer.grow(bytes);
    next_ += bytes;
    return bytes > 0;
  }
  std::uint64_t place_of(std::uint64_t appended) override { return start_ + appended; }
  double progress() const override {
    return static_cast<double>(next_) / static_cast<double>(file_.size());
  }
  bool compressed() const override { return false; }

 private:
  InputFile file_;
  std::uint64_t start_, next_;
};

class BgzfChunks final : public ChunkReader {
 public:
  BgzfChunks(const std::string& path, std::vector<BgzfRange> ranges)
      : file_(path), ranges_(std::move(ranges)) {
    // bgzip ends a file with an empty block, so that a cut between two blocks shows.
    constexpr std::size_t kEmptyBlock = 28;
    const std::uint64_t size = file_.size();
    if (size < kEmptyBlock ||
        !is_block_header(file_.at(size - kEmptyBlock, kHeaderBytes).text(kHeaderBytes)) ||
        file_.at(size - 4, 4).read<std::uint32_t>() != 0) {
      throw Error("'" + path + "' is truncated: it lacks the block that ends a bgzip file. " +
                  "Download or copy it again.");
    }
  }

  bool append(ChunkBuffer& buffer, std::size_t bytes, const Workers& workers) override {
    blocks_.clear();
    stored_.clear();
    std::size_t total = 0;
    while (total < bytes && stored_.size() < bytes && range_ < ranges_.size()) {
      total += load_block(total);
    }
    char* const out = buffer.room(total);
    decompressors_.resize(workers.threads);
    parallel_for(blocks_.size(), workers, [&](std::size_t k, std::size_t worker) {
      if (!decompressors_[worker]) decompressors_[worker] = Decompressor::make(Codec::kDeflate);
      expand(blocks_[k], *decompressors_[worker], out);
    });
    buffer.grow(total);
    return total > 0 || range_ < ranges_.size();
  }
  std::uint64_t place_of(std::uint64_t appended) override {
    while (marks_.size() > 1 && marks_[1].appended <= appended) marks_.pop_front();
    return marks_.empty() ? 0 : marks_[0].place + (appended - marks_[0].appended);
  }
  double progress() const override {
    if (range_ == ranges_.size()) return 1;
    return static_cast<double>(ranges_[range_].begin >> 16) / static_cast<double>(file_.size());
  }
  bool compressed() const override { return true; }

 private:
  // Of its `size` bytes, those from `first` to `last` go to `out`.
  struct Block {
    std::size_t stored, stored_bytes, size, first, last, out;
    std::uint32_t crc;
  };

  // Where the bytes of a block start, among those appended and in the file.
  struct Mark {
    std::uint64_t appended, place;
  };

  // Returns the bytes that the next block adds.
  std::size_t load_block(std::size_t out) {
    BgzfRange& range = ranges_[range_];
    const std::uint64_t offset = range.begin >> 16;
    if (range.begin >= range.end || (range.begin == file_.size() << 16)) return ++range_, 0;
    const std::string_view header = file_.at(offset, kHeaderBytes).text(kHeaderBytes);
    const std::size_t bytes = little_endian<std::uint16_t>(header.data() + 16) + 1;
    if (!is_block_header(header) || bytes < kHeaderBytes + kFooterBytes) {
      throw Malformed("a compressed block has no valid header");
    }
    ByteCursor body = file_.at(offset + kHeaderBytes, bytes - kHeaderBytes);
    const std::string_view data = body.text(body.left() - kFooterBytes);
    const auto crc = body.read<std::uint32_t>();
    const std::size_t size = body.read<std::uint32_t>(), first = range.begin & 0xFFFF;
    const std::size_t last = range.end >> 16 == offset ? range.end & 0xFFFF : size;
    if (size > kBlockBytes || first > last || last > size) {
      throw Malformed("a compressed block has the wrong size");
    }
    blocks_.push_back({stored_.size(), data.size(), size, first, last, out, crc});
    stored_.append(data);
    marks_.push_back({appended_, range.begin});
    appended_ += last - first;
    range.begin = (offset + bytes) << 16;
    return last - first;
  }

  void expand(const Block& block, Decompressor& decompressor, char* out) const {
    const bool is_whole = block.last - block.first == block.size;
    std::vector<char> whole(is_whole ? 0 : block.size);
    char* const data = is_whole ? out + block.out : whole.data();
    if (!decompressor.expand(&stored_[block.stored], block.stored_bytes, data, block.size) ||
        crc32_of(data, block.size) != block.crc) {
      throw Malformed("a compressed block fails its check");
    }
    if (!is_whole) std::copy(data + block.first, data + block.last, out + block.out);
  }

  FileWindow file_;
  std::vector<BgzfRange> ranges_;
  std::size_t range_ = 0;
  std::vector<Block> blocks_;
  std::string stored_;
  std::deque<Mark> marks_;
  std::uint64_t appended_ = 0;
  std::vector<std::unique_ptr<Decompressor>> decompressors_;
};

}  // namespace

void ChunkBuffer::drop_front(std::size_t bytes) {
  size_ -= bytes;
  if (bytes > 0) std::memmove(bytes_.data(), bytes_.data() + bytes, size_);
}

bool is_bgzf(const std::string& path) {
  FileWindow file(path);
  return file.size() >= kHeaderBytes &&
         is_block_header(file.at(0, kHeaderBytes).text(kHeaderBytes));
}

bool is_seekable(const std::string& path) {
  return is_bgzf(path) || !InputStream(path).compressed();
}

std::unique_ptr<ChunkReader> read_chunks_from(const std::string& path, std::uint64_t place) {
  if (!is_bgzf(path)) return std::make_unique<PlainChunks>(path, place);
  return read_chunks(path, {{place, std::numeric_limits<std::uint64_t>::max()}});
}

std::unique_ptr<ChunkReader> read_chunks(const std::string& path) {
  if (!is_bgzf(path)) return std::make_unique<StreamChunks>(path);
  return read_chunks_from(path, 0);
}

std::unique_ptr<ChunkReader> read_chunks(const std::string& path, std::vector<BgzfRange> ranges) {
  return std::make_unique<BgzfChunks>(path, std::move(ranges));
}

}  // namespace pgsbayes
