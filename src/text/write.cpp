#include "text/write.h"

#include <zlib.h>

#include <algorithm>
#include <exception>
#include <fstream>
#include <new>
#include <vector>

#include "support/error.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kBlockRows = 8192;

// A gzip file may have many members, so each block is compressed alone.
std::string gzip_member(std::string& text) {
  z_stream state{};
  if (deflateInit2(&state, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string member(deflateBound(&state, text.size()), '\0');
  state.next_in = reinterpret_cast<Bytef*>(text.data());
  state.avail_in = static_cast<uInt>(text.size());
  state.next_out = reinterpret_cast<Bytef*>(member.data());
  state.avail_out = static_cast<uInt>(member.size());
  const bool whole = deflate(&state, Z_FINISH) == Z_STREAM_END && state.total_in == text.size();
  member.resize(state.total_out);
  deflateEnd(&state);
  if (!whole) throw Error("its rows are too long to compress.");
  return member;
}

struct alignas(64) Block {
  std::string text;
  std::exception_ptr failure;  // Held until its turn, so that the first bad row is the one named.
};

}  // namespace

void write_rows(const std::string& path, const std::string& header, std::size_t rows,
                const PrintRows& print, bool compress, const Workers& workers) {
  std::ofstream file(path, std::ios::binary);
  if (!file) throw Error("its folder does not take a new file.");
  const auto check_written = [&] {
    if (!file) throw Error("it came out incomplete. Is the disk full?");
  };
  std::vector<Block> blocks(workers.threads);
  const Task fill = [&](std::size_t task, std::size_t worker) {
    std::string& text = blocks[worker].text;
    text.assign(header, 0, task == 0 ? header.size() : 0);
    try {
      print(task * kBlockRows, std::min(rows, (task + 1) * kBlockRows), text);
    } catch (const Error&) {
      blocks[worker].failure = std::current_exception();
    }
    if (compress) text = gzip_member(text);
  };
  const Task write = [&](std::size_t /*task*/, std::size_t worker) {
    if (blocks[worker].failure) std::rethrow_exception(blocks[worker].failure);
    file << blocks[worker].text;
    check_written();
  };
  parallel_ordered(rows / kBlockRows + 1, workers, fill, write);
  file.close();
  check_written();
}

}  // namespace pgsbayes
