#include "genotypes/lines.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "support/error.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 16;
constexpr std::size_t kLongestLine = std::size_t{1} << 28;

bool is_text(char c) { return static_cast<unsigned char>(c) > ' '; }

}  // namespace

bool FieldReader::refill() {
  buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(lines_end_));
  end_ -= lines_end_;
  begin_ = lines_end_ = 0;
  while (lines_end_ == 0) {
    if (end_ > kLongestLine) fail("is too long for a table of text");
    buffer_.resize(end_ + kBlockBytes);
    const std::size_t added = stream_.read(buffer_.data() + end_, kBlockBytes);
    if (added == 0) {
      if (end_ == 0) return false;
      buffer_[end_++] = '\n';
      lines_end_ = end_;
    } else {
      const std::size_t last = std::string_view(buffer_.data() + end_, added).rfind('\n');
      if (last != std::string_view::npos) lines_end_ = end_ + last + 1;
      end_ += added;
    }
  }
  if (line_ == 0 && std::memcmp(buffer_.data(), "\xef\xbb\xbf", 3) == 0) begin_ = 3;
  return true;
}

bool FieldReader::next() {
  fields_.clear();
  while (fields_.empty()) {
    if (begin_ == lines_end_ && !refill()) return false;
    ++line_;
    const char* at = buffer_.data() + begin_;
    for (;; ++at) {
      const char* const start = at;
      while (is_text(*at)) ++at;
      if (at != start) fields_.emplace_back(start, at - start);
      if (*at == '\n') break;
    }
    begin_ = at + 1 - buffer_.data();
  }
  return true;
}

void FieldReader::fail(const std::string& problem) const {
  throw Error("Line " + std::to_string(line_) + " of '" + stream_.path() + "' " + problem + ".");
}

bool parse_number(std::string_view text, double& value) {
  std::int64_t whole = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, whole);
  if (stop == end && error == std::errc()) {
    value = static_cast<double>(whole);
    return true;
  }
  const std::string terminated(text);
  char* parsed = nullptr;
  value = std::strtod(terminated.c_str(), &parsed);
  return !text.empty() && parsed == terminated.c_str() + text.size() && std::isfinite(value);
}

bool parse_position(std::string_view text, std::int32_t& position) {
  double value = 0;
  if (!parse_number(text, value) || value > std::numeric_limits<std::int32_t>::max()) return false;
  position = value < 0 ? -1 : static_cast<std::int32_t>(value);
  return value < 0 || position == value;
}

std::size_t position_in(std::string_view list, char separator, std::string_view name) {
  std::size_t position = 0, found = std::string_view::npos;
  for_each_piece(list, separator, [&](std::string_view piece) {
    if (piece == name) found = position;
    ++position;
  });
  return found;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kShown = 40;
  std::string shown(text.substr(0, kShown));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + shown + (text.size() > kShown ? "...'" : "'");
}

}  // namespace pgsbayes
