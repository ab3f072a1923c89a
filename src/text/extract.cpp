#include "text/extract.h"

#include <algorithm>
#include <string_view>

#include "support/error.h"
#include "support/pages.h"
#include "text/lines.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 18;
constexpr std::size_t kMostTurns = 32;  // of each thread, between checks for an interrupt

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

// Blocks are read and joined in turn, and split at once. Each is split as if it began with a row,
// and again in its turn if it did not, or if an error needs its line number.
class Extractor {
 public:
  Extractor(const TableFile& file, std::size_t threads, Table& table)
      : blocks_(file.path, kBlockBytes), table_(table) {
    Slot first{RowSplitter(file, header_)};
    read(first);
    block_share_ = blocks_.progress();
    while (place_.line < file.header_line && !first.text().empty()) {
      std::string_view rest = first.text();
      header_ = take_line(rest);
      ++place_.line;
      first.skipped = first.block.size() - rest.size();
      if (rest.empty()) read(first);
    }
    slots_.push_back(std::move(first));
    while (slots_.size() < threads && !slots_.back().block.empty()) {
      read(slots_.emplace_back(Slot{RowSplitter(file, header_)}));
    }
  }

  bool run(const Workers& workers) {
    // No more tasks run at once than there are slots, and those that do are consecutive.
    const std::size_t count = slots_.size();
    for (std::size_t turns = 1; !slots_[0].block.empty(); turns = std::min(2 * turns, kMostTurns)) {
      parallel_ordered(
          count * turns, Workers{count},
          [&](std::size_t task, std::size_t /*worker*/) { split(slots_[task % count]); },
          [&](std::size_t task, std::size_t /*worker*/) { join(slots_[task % count]); });
      workers.poll(blocks_.progress());
    }
    slots_[0].splitter.check_closed(place_);
    return ends_in_newline_;
  }

 private:
  struct alignas(64) Slot {
    RowSplitter splitter;
    std::string block{};
    std::size_t skipped = 0;
    bool is_split = false;
    Place end{};
    std::string_view text() const { return std::string_view(block).substr(skipped); }
  };

  void read(Slot& slot) {
    blocks_.next(slot.block);
    slot.skipped = 0;
    if (!slot.block.empty()) ends_in_newline_ = slot.block.back() == '\n';
  }

  static void split(Slot& slot) {
    try {
      slot.end = slot.splitter.split(slot.text(), Place{});
      slot.is_split = slot.end.open_row.empty();
    } catch (const Error&) {
      slot.is_split = false;
    }
  }

  void join(Slot& slot) {
    if (slot.block.empty()) return;
    if (slot.is_split && place_.open_row.empty()) {
      place_.line += slot.end.line;
    } else {
      place_ = slot.splitter.split(slot.text(), place_);
    }
    append(table_, slot.splitter.table(), block_share_);
    read(slot);
  }

  LineBlocks blocks_;
  Table& table_;
  std::string header_;
  std::vector<Slot> slots_;
  Place place_;
  double block_share_ = 1;
  bool ends_in_newline_ = true;
};

}  // namespace

bool extract_columns(const TableFile& file, const Workers& workers, Table& table) {
  table.columns.resize(file.requests.size());
  return Extractor(file, workers.threads, table).run(workers);
}

}  // namespace pgsbayes
