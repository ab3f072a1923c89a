#include "genotypes/io/lines.h"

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

// Such as 1.23E+08, which has fewer decimals than its exponent.
bool is_rounded(std::string_view number) {
  if (number.size() < 7 || number.substr(number.size() - 4, 2) != "E+") return false;
  std::size_t exponent = 0;
  std::from_chars(&number[number.size() - 2], number.data() + number.size(), exponent);
  return (number[1] == '.' || number[1] == ',') && number.size() - 6 < exponent;
}

}  // namespace

bool LineReader::refill() {
  buffer_.erase(0, begin_);
  dropped_ += std::exchange(begin_, 0);
  const std::size_t held = buffer_.size();
  if (held > kLongestLine) fail("is too long for a table of text");
  buffer_.resize(held + kBlockBytes);
  buffer_.resize(held + stream_.read(buffer_.data() + held, kBlockBytes));
  // A carriage return with no line feed after it ends a line by itself.
  for (std::size_t at = buffer_.find('\r', held > 0 ? held - 1 : 0); at < buffer_.size() - 1;
       at = buffer_.find('\r', at + 1)) {
    if (buffer_[at + 1] != '\n') buffer_[at] = '\n';
  }
  return buffer_.size() > held;
}

bool LineReader::next(std::string_view& line) {
  std::size_t end = buffer_.find('\n', begin_);
  while (end == std::string::npos) {
    const std::size_t searched = buffer_.size() - begin_;
    if (!refill()) break;
    end = buffer_.find('\n', searched > 0 ? searched - 1 : 0);
  }
  if (begin_ == buffer_.size()) return false;
  lacks_break_ = end == std::string::npos;
  line = std::string_view(buffer_).substr(begin_, end - begin_);
  begin_ = lacks_break_ ? buffer_.size() : end + 1;
  if (++number_ == 1 && starts_with(line, "\xef\xbb\xbf")) line.remove_prefix(3);
  if (!line.empty() && line.back() == '\r') line.remove_suffix(1);
  return true;
}

void LineReader::fail(const std::string& problem) const {
  throw Error("Line " + std::to_string(number_) + " of '" + stream_.path() + "' " + problem + ".");
}

bool FieldReader::next() {
  while (lines_.next(line_)) {
    split_at_blanks();
    if (fields_.empty()) continue;
    // A spreadsheet saves an empty row as its separators.
    if (line_[0] > ';' || line_.find_first_not_of(" \t,;\"") != std::string_view::npos) return true;
  }
  fields_.clear();
  return false;
}

void FieldReader::split_at_blanks() {
  fields_.clear();
  // A line break, or the zero that ends the buffer, follows the line.
  for (const char *at = line_.data(), *end = at + line_.size(); at < end; ++at) {
    if (*at == '"') return split(' ');
    const char* const start = at;
    while (is_text(*at)) ++at;
    if (at != start) fields_.emplace_back(start, at - start);
  }
}

// A space stands for any run of blanks.
void FieldReader::split(char separator) {
  const auto ends_field = [=](char c) { return separator == ' ' ? !is_text(c) : c == separator; };
  const auto is_padding = [=](char c) {
    return !is_text(c) && (separator == ' ' || c != separator);
  };
  fields_.clear();
  for (const char *at = line_.data(), *end = at + line_.size();; ++at) {
    at = std::find_if_not(at, end, is_padding);
    if (at == end && separator == ' ') return;
    const char* const quote = at < end && *at == '"' ? std::find(at + 1, end, '"') : end;
    const bool is_quoted =
        quote != end && (quote + 1 == end || ends_field(quote[1]) || !is_text(quote[1]));
    const char* const stop = std::find_if(is_quoted ? quote : at, end, ends_field);
    const char* first = is_quoted ? std::find_if(at + 1, quote, is_text) : at;
    const char* last = is_quoted ? quote : stop;
    while (last > first && !is_text(last[-1])) --last;
    fields_.emplace_back(first, last - first);
    if (stop == end) return;
    at = stop;
  }
}

bool FieldReader::fit(std::size_t width) {
  const auto is_bare = [](std::string_view field) {
    return field.empty() || (field.back() != ',' && field.back() != ';');
  };
  if (fields_.size() == width && is_bare(fields_[0]) && (width < 2 || is_bare(fields_[1])))
    return true;
  for (const char separator : {'\t', ';', ','}) {
    split(separator);
    while (fields_.size() > width && fields_.back().empty()) fields_.pop_back();
    if (fields_.size() == width && (width > 1 || separator == '\t')) return true;
  }
  split_at_blanks();
  return false;
}

void FieldReader::require(std::size_t width) {
  if (fit(width)) return;
  const std::string found = std::to_string(fields_.size()), needed = std::to_string(width);
  if (fields_.size() < width) fail("has " + found + " of the " + needed + " columns that it needs");
  fail("has " + found + " columns in place of " + needed +
       ". Save it without row names, and with tabs between the columns if a value has a space");
}

void FieldReader::split_as_header() {
  const std::size_t start = line_.find_first_not_of(" #");
  const std::size_t at = line_.find_first_of(" \t;,", start);
  split(at == std::string_view::npos ? ' ' : line_[at]);
  while (fields_.size() > 1 && fields_.back().empty()) fields_.pop_back();
  // Several tabs may line columns up.
  if (fields_.size() > 1 && line_.find("\t\t") < line_.find_last_not_of('\t')) split_at_blanks();
}

std::string person_id(std::string_view field, const FieldReader& lines) {
  if (field.empty()) lines.fail("has no ID");
  double number = 0;
  if (is_rounded(field) && field[0] <= '9') {
    lines.fail("has the ID " + excerpt(field) +
               ", which a spreadsheet has rounded. Restore the file");
  }
  const bool is_short = field.size() > 4 && field.substr(field.size() - 4, 2) == "e+" &&
                        parse_number(field, number) && number >= 1e5 && number < 1e15;
  return is_short ? std::to_string(std::llround(number)) : std::string(field);
}

std::string upper_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return result;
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
  // Nearly all are plain digits, and nine of those cannot overflow.
  std::uint32_t digits = 0;
  bool is_plain = !text.empty() && text.size() <= 9;
  for (const char c : text) {
    const std::uint32_t digit = static_cast<unsigned char>(c) - std::uint32_t{'0'};
    is_plain &= digit <= 9;
    digits = 10 * digits + digit;
  }
  if (is_plain) {
    position = static_cast<std::int32_t>(digits);
    return true;
  }
  double value = 0;
  if (text.size() > 4 && (text[text.size() - 4] == '.' || is_rounded(text))) return false;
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

bool is_provisional(std::string_view info) {
  constexpr std::size_t kNowhere = std::string_view::npos;
  return info.find("PR") != kNowhere && position_in(info, ';', "PR") != kNowhere;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kShown = 40;
  std::string shown(text.substr(0, kShown));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + shown + (text.size() > kShown ? "...'" : "'");
}

}  // namespace pgsbayes
