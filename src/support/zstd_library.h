#pragma once

#include <cstddef>
#include <string>

namespace pgsbayes {

// The few functions of libzstd's stable interface that we call. They are looked up in the copy that
// the zstd R package carries, so a build needs no zstd headers. Any thread may call them.
struct ZstdLibrary {
  struct Context;
  struct Input {
    const void* data;
    std::size_t size, used;
  };
  struct Output {
    void* data;
    std::size_t size, used;
  };

  Context* (*create_context)();
  std::size_t (*free_context)(Context*);
  std::size_t (*expand_block)(Context*, void* out, std::size_t out_bytes, const void* in,
                              std::size_t in_bytes);
  std::size_t (*expand_stream)(Context*, Output*, Input*);
  unsigned (*is_error)(std::size_t status);
  const char* (*error_name)(std::size_t status);
};

// Names the shared library that holds libzstd. Call it once, before any thread starts.
void locate_zstd(std::string path);

// Loads the library on first use.
const ZstdLibrary& zstd();

// One thread's state of decompression.
class ZstdContext {
 public:
  ZstdContext();
  ~ZstdContext();
  ZstdContext(const ZstdContext&) = delete;
  ZstdContext& operator=(const ZstdContext&) = delete;
  ZstdLibrary::Context* get() const { return context_; }

 private:
  const ZstdLibrary& library_;
  ZstdLibrary::Context* context_;
};

}  // namespace pgsbayes
