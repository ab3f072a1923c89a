#include "support/input_stream.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

#include "support/error.h"
#include "support/file.h"
#include "support/zstd_library.h"

namespace pgsbayes {

using std::string_view_literals::operator""sv;

// Buffers the file, and by itself serves a plain one.
class InputStream::Decoder {
 public:
  Decoder(InputFile file, bool compressed) : file_(std::move(file)), compressed_(compressed) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // Gives some bytes, or none at the end of the file.
  virtual std::size_t decode(char* out, std::size_t bytes) { return read_file(out, bytes); }

  const InputFile& file() const { return file_; }
  std::uint64_t offset() const { return offset_; }
  bool compressed() const { return compressed_; }

 protected:
  // The unconsumed input: at least `wanted` bytes of it, unless the file ends first.
  std::string_view peek(std::size_t wanted = 1) {
    if (end_ - begin_ < wanted) {
      buffer_.resize(std::size_t{1} << 18);
      std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
      end_ -= std::exchange(begin_, 0);
      end_ += read_file(buffer_.data() + end_, buffer_.size() - end_);
    }
    return {buffer_.data() + begin_, end_ - begin_};
  }
  void consume(std::size_t bytes) { begin_ += bytes; }

  [[noreturn]] void truncated() const {
    throw Error("'" + file_.path() + "' is truncated: it ends before its compressed data do. " +
                "Download or copy it again.");
  }
  [[noreturn]] void corrupt(const char* reason) const {
    throw Error("'" + file_.path() + "' is corrupt (" + reason + "). Download or copy it again.");
  }

 private:
  std::size_t read_file(char* out, std::size_t bytes) {
    bytes = static_cast<std::size_t>(std::min<std::uint64_t>(bytes, file_.size() - offset_));
    if (bytes > 0) file_.read_at(offset_, out, bytes);
    offset_ += bytes;
    return bytes;
  }

  InputFile file_;
  bool compressed_;
  std::uint64_t offset_ = 0;
  std::vector<char> buffer_;
  std::size_t begin_ = 0, end_ = 0;
};

namespace {

bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

class GzipDecoder final : public InputStream::Decoder {
 public:
  explicit GzipDecoder(InputFile file) : Decoder(std::move(file), true) {
    if (inflateInit2(&state_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { inflateEnd(&state_); }

  std::size_t decode(char* out, std::size_t bytes) override {
    const auto room = static_cast<uInt>(std::min<std::size_t>(bytes, 1U << 30));
    state_.next_out = reinterpret_cast<Bytef*>(out);
    state_.avail_out = room;
    while (state_.avail_out == room && (in_member_ || start_member())) inflate_some();
    return room - state_.avail_out;
  }

 private:
  bool start_member() {
    // Tape and block devices pad a file with zeros, which gzip itself ignores.
    while (starts_with(peek(), "\0"sv)) consume(1);
    const std::string_view header = peek(16);
    if (header.empty()) {
      // bgzip ends a file with an empty block, so that a cut between two blocks shows.
      if (is_bgzip_ && state_.total_out > 0) truncated();
      return false;
    }
    is_bgzip_ = header.size() >= 16 && (header[3] & 4) != 0 && header.substr(12, 4) == "BC\2\0"sv;
    inflateReset(&state_);
    in_member_ = true;
    return true;
  }

  void inflate_some() {
    const std::string_view input = peek();
    if (input.empty()) truncated();
    state_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
    state_.avail_in = static_cast<uInt>(input.size());
    const int status = inflate(&state_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) corrupt(state_.msg ? state_.msg : zError(status));
    consume(input.size() - state_.avail_in);
    in_member_ = status == Z_OK;
  }

  z_stream state_{};
  bool in_member_ = false, is_bgzip_ = false;
};

class ZstdDecoder final : public InputStream::Decoder {
 public:
  explicit ZstdDecoder(InputFile file) : Decoder(std::move(file), true) {}

  std::size_t decode(char* out, std::size_t bytes) override {
    ZstdLibrary::Output output{out, bytes, 0};
    while (output.used == 0) {
      const std::string_view available = peek();
      if (available.empty() && !in_frame_) break;
      ZstdLibrary::Input input{available.data(), available.size(), 0};
      const std::size_t status = zstd().expand_stream(context_.get(), &output, &input);
      if (zstd().is_error(status) != 0) corrupt(zstd().error_name(status));
      consume(input.used);
      in_frame_ = status != 0;
      if (available.empty() && in_frame_ && output.used == 0) truncated();
    }
    return output.used;
  }

 private:
  ZstdContext context_;
  bool in_frame_ = false;
};

std::unique_ptr<InputStream::Decoder> open_decoder(InputFile file) {
  std::array<char, 4> bytes{};
  if (file.size() > 0) file.read_at(0, bytes.data(), std::min<std::uint64_t>(file.size(), 4));
  const std::string_view magic(bytes.data(), bytes.size());
  if (starts_with(magic, "\x1f\x8b")) return std::make_unique<GzipDecoder>(std::move(file));
  // Parallel zstd begins with a skippable frame.
  if (magic == "\x28\xb5\x2f\xfd" || magic == "\x50\x2a\x4d\x18") {
    return std::make_unique<ZstdDecoder>(std::move(file));
  }
  return std::make_unique<InputStream::Decoder>(std::move(file), false);
}

}  // namespace

InputStream::InputStream(const std::string& path) : decoder_(open_decoder(InputFile(path))) {}
InputStream::~InputStream() = default;
InputStream::InputStream(InputStream&&) noexcept = default;
InputStream& InputStream::operator=(InputStream&&) noexcept = default;

std::size_t InputStream::read(char* out, std::size_t bytes) {
  std::size_t filled = 0;
  while (filled < bytes) {
    const std::size_t decoded = decoder_->decode(out + filled, bytes - filled);
    if (decoded == 0) break;
    filled += decoded;
  }
  return filled;
}

const std::string& InputStream::path() const { return decoder_->file().path(); }

bool InputStream::compressed() const { return decoder_->compressed(); }

double InputStream::progress() const {
  const std::uint64_t size = decoder_->file().size();
  return size == 0 ? 1 : static_cast<double>(decoder_->offset()) / static_cast<double>(size);
}

}  // namespace pgsbayes
