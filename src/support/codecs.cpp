#include "support/codecs.h"

#ifdef PGSBAYES_LIBDEFLATE
#include <libdeflate.h>
#else
#include <zlib.h>
#endif

#include <new>

#include "support/zstd_library.h"

namespace pgsbayes {
namespace {

#ifdef PGSBAYES_LIBDEFLATE
class Inflater final : public Decompressor {
 public:
  explicit Inflater(Codec codec) : codec_(codec), state_(libdeflate_alloc_decompressor()) {
    if (state_ == nullptr) throw std::bad_alloc();
  }
  ~Inflater() override { libdeflate_free_decompressor(state_); }

  bool expand(const void* in, std::size_t in_bytes, void* out, std::size_t out_bytes) override {
    const auto inflate =
        codec_ == Codec::kZlib ? libdeflate_zlib_decompress : libdeflate_deflate_decompress;
    return inflate(state_, in, in_bytes, out, out_bytes, nullptr) == LIBDEFLATE_SUCCESS;
  }

 private:
  Codec codec_;
  libdeflate_decompressor* state_;
};
#else
class Inflater final : public Decompressor {
 public:
  explicit Inflater(Codec codec) {
    const int window = codec == Codec::kZlib ? MAX_WBITS : -MAX_WBITS;
    if (inflateInit2(&state_, window) != Z_OK) throw std::bad_alloc();
  }
  ~Inflater() override { inflateEnd(&state_); }

  bool expand(const void* in, std::size_t in_bytes, void* out, std::size_t out_bytes) override {
    inflateReset(&state_);
    state_.next_in = static_cast<Bytef*>(const_cast<void*>(in));
    state_.avail_in = static_cast<uInt>(in_bytes);
    state_.next_out = static_cast<Bytef*>(out);
    state_.avail_out = static_cast<uInt>(out_bytes);
    return inflate(&state_, Z_FINISH) == Z_STREAM_END && state_.avail_out == 0;
  }

 private:
  z_stream state_{};
};
#endif

class ZstdDecompressor final : public Decompressor {
 public:
  bool expand(const void* in, std::size_t in_bytes, void* out, std::size_t out_bytes) override {
    return zstd().expand_block(context_.get(), out, out_bytes, in, in_bytes) == out_bytes;
  }

 private:
  ZstdContext context_;
};

}  // namespace

std::unique_ptr<Decompressor> Decompressor::make(Codec codec) {
  if (codec == Codec::kZstd) return std::make_unique<ZstdDecompressor>();
  return std::make_unique<Inflater>(codec);
}

std::uint32_t crc32_of(const void* data, std::size_t bytes) {
#ifdef PGSBAYES_LIBDEFLATE
  return libdeflate_crc32(0, data, bytes);
#else
  return crc32(0, static_cast<const Bytef*>(data), static_cast<uInt>(bytes));
#endif
}

}  // namespace pgsbayes
