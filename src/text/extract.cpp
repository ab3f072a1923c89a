#include "text/extract.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "support/error.h"
#include "support/pages.h"
#include "text/lines.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 17;
constexpr std::size_t kBlocksPerThread = 8, kMostBlocks = 128;

// Makes room for the whole file at once, if its first block is `share` of it.
template <typename T>
void append(std::vector<T>& all, const std::vector<T>& more, double share) {
  const std::size_t size = all.size() + more.size();
  if (size > all.capacity()) {
    const auto expected = static_cast<std::size_t>(1.1 * static_cast<double>(more.size()) / share);
    std::vector<T> larger;
    larger.reserve(size + std::max(expected, size / 2));
    prefer_huge_pages(larger.data(), larger.capacity() * sizeof(T));
    larger.insert(larger.end(), all.begin(), all.end());
    all.swap(larger);
  }
  all.insert(all.end(), more.begin(), more.end());
}

void append(Table& table, const Table& more, double share) {
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    Column& column = table.columns[i];
    append(column.numbers, more.columns[i].numbers, share);
    append(column.lines, more.columns[i].lines, share);
    for (const std::size_t row : more.columns[i].odd_rows) {
      column.odd_rows.push_back(table.rows + row);
    }
  }
  table.rows += more.rows;
}

// While the blocks of one batch are split, those of the other are joined and then read anew. Each
// is split as if it began with a row, and again when joined if it did not, or if an error needs its
// line number.
class Extractor {
 public:
  Extractor(const TableFile& file, Table& table)
      : file_(file), blocks_(file.path, kBlockBytes), table_(table) {
    std::string block;
    blocks_.next(block);
    block_share_ = blocks_.progress();
    std::string_view rest = block;
    for (; place_.line < file.header_line && !rest.empty(); ++place_.line) {
      header_ = take_line(rest);
      if (!rest.empty()) continue;
      blocks_.next(block);
      rest = block;
    }
    below_header_ = rest;
  }

  bool run(const Workers& workers) {
    const std::size_t size = std::min(kBlocksPerThread * workers.threads, kMostBlocks);
    Batch fresh, done;
    read(fresh, size);
    while (!fresh.empty() || !done.empty()) {
      parallel_for(fresh.size() + 1, Workers{workers.threads},
                   [&](std::size_t task, std::size_t /*worker*/) {
                     if (task > 0) return split(fresh[task - 1]);
                     for (Slot& slot : done) join(slot);
                     read(done, size);
                   });
      fresh.swap(done);
      workers.poll(blocks_.progress());
    }
    RowSplitter(file_, header_).check_closed(place_);
    return ends_in_newline_;
  }

 private:
  struct alignas(64) Slot {
    RowSplitter splitter;
    std::string block{};
    bool is_split = false;
    Place end{};
  };
  using Batch = std::vector<Slot>;

  void read(Batch& batch, std::size_t size) {
    for (std::size_t k = 0; k < size; ++k) {
      if (k == batch.size()) batch.push_back({RowSplitter(file_, header_)});
      std::string& block = batch[k].block;
      if (below_header_.empty()) {
        blocks_.next(block);
      } else {
        block = std::exchange(below_header_, {});
      }
      if (block.empty()) {
        while (batch.size() > k) batch.pop_back();
        return;
      }
      ends_in_newline_ = block.back() == '\n';
    }
  }

  static void split(Slot& slot) {
    try {
      slot.end = slot.splitter.split(slot.block, Place{});
      slot.is_split = slot.end.open_row.empty();
    } catch (const Error&) {
      slot.is_split = false;
    }
  }

  void join(Slot& slot) {
    if (slot.is_split && place_.open_row.empty()) {
      place_.line += slot.end.line;
    } else {
      place_ = slot.splitter.split(slot.block, place_);
    }
    append(table_, slot.splitter.table(), block_share_);
  }

  const TableFile& file_;
  LineBlocks blocks_;
  Table& table_;
  std::string header_, below_header_;
  Place place_;
  double block_share_ = 1;
  bool ends_in_newline_ = true;
};

}  // namespace

bool extract_columns(const TableFile& file, const Workers& workers, Table& table) {
  table.columns.resize(file.requests.size());
  return Extractor(file, table).run(workers);
}

}  // namespace pgsbayes
