#include "text/lines.h"

#include <algorithm>

#include "support/error.h"

namespace pgsbayes {

constexpr std::size_t kNone = std::string_view::npos;

LineBlocks::LineBlocks(const std::string& path, std::size_t block_bytes)
    : stream_(path), block_bytes_(block_bytes) {}

void LineBlocks::next(std::string& block) {
  std::size_t filled = rest_.size();
  block.replace(0, filled, rest_);
  rest_.clear();
  while (true) {
    block.resize(filled + block_bytes_);
    const std::string_view added(&block[filled], stream_.read(&block[filled], block_bytes_));
    block.resize(filled + added.size());
    if (added.find('\0') != kNone) {
      throw Error("'" + stream_.path() + "' is damaged, or is not a text table: it holds zero " +
                  "bytes. Unpack a zip, tar, bzip2 or xz archive, and save a spreadsheet or " +
                  "UTF-16 text as UTF-8 text.");
    }
    if (!seen_newline_) returns_only_ = added.find('\n') == kNone && added.find('\r') != kNone;
    if (returns_only_) std::replace(&block[filled], &block[filled] + added.size(), '\r', '\n');
    if (added.size() < block_bytes_) return;
    const std::size_t last = added.rfind('\n');
    if (last != kNone) {
      seen_newline_ = true;
      rest_ = added.substr(last + 1);
      block.resize(filled + last + 1);
      return;
    }
    filled = block.size();
  }
}

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  while (!line.empty() && (line.back() == '\r' || line.back() == '\x1a')) line.remove_suffix(1);
  if (line.substr(0, 3) == "\xEF\xBB\xBF") line.remove_prefix(3);
  return line;
}

bool is_comment(std::string_view line, std::string_view mark) {
  if (line.substr(0, 1) == "\"") line.remove_prefix(1);
  return line.substr(0, 1) == "#" && line.substr(0, mark.size()) == mark &&
         line.substr(0, 3) != "#NA" && line.substr(0, 4) != "#N/A";
}

bool is_empty_row(std::string_view line) {
  return std::all_of(line.begin(), line.end(), [](char c) {
    return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '|' || c == '"';
  });
}

}  // namespace pgsbayes
