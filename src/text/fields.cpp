#include "text/fields.h"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "genotypes/chromosomes.h"

namespace pgsbayes {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

std::string_view trimmed(const char* begin, const char* end) {
  while (begin < end && is_blank(*begin)) ++begin;
  while (begin < end && is_blank(end[-1])) --end;
  // Tables copied from a web page are padded with no-break spaces.
  while (end - begin > 1 && begin[0] == '\xC2' && begin[1] == '\xA0') begin += 2;
  while (end - begin > 1 && end[-1] == '\xA0' && end[-2] == '\xC2') end -= 2;
  return {begin, static_cast<std::size_t>(end - begin)};
}

// The quote that closes the field opened at `open`, or `end`. A doubled quote closes nothing.
const char* closing_quote(const char* open, const char* end) {
  const char* at = std::find(open + 1, end, '"');
  while (end - at > 1 && at[1] == '"') at = std::find(at + 2, end, '"');
  return at;
}

std::string_view take_until(std::string_view& text, std::string_view stops) {
  const std::string_view token = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(std::min(text.size(), token.size() + 1));
  return token;
}

bool made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

// Most lines have no padding and no quotes, and are cut with no branch on each byte. Returns false
// for the others.
bool split_bare_fields(std::string_view line, char delimiter, Fields& fields) {
  std::array<std::uint16_t, 1024> ends;
  if (line.size() >= ends.size()) return false;
  std::size_t count = 0;
  const auto find_ends = [&](auto is_end) {
    for (std::size_t at = 0; at < line.size(); ++at) {
      ends[count] = static_cast<std::uint16_t>(at);
      count += static_cast<std::size_t>(is_end(line[at]));
    }
    ends[count++] = static_cast<std::uint16_t>(line.size());
  };
  if (delimiter == kBlanks) {
    find_ends([](unsigned char c) { return c <= ' '; });
  } else {
    find_ends([=](char c) { return c == delimiter; });
  }
  // Blanks, quotes and all that is not ASCII.
  const auto is_odd = [](char c) { return static_cast<signed char>(c) <= '"'; };
  fields.resize(count);
  auto field = fields.begin();
  for (std::size_t k = 0, begin = 0; k < count; begin = ends[k++] + 1) {
    const std::string_view text(line.data() + begin, ends[k] - begin);
    if (!text.empty() && (is_odd(text.front()) || is_odd(text.back()))) return false;
    if (delimiter == kBlanks && k > 0 && !is_blank(line[begin - 1])) return false;
    if (delimiter != kBlanks || !text.empty()) *field++ = text;
  }
  fields.erase(field, fields.end());
  return true;
}

}  // namespace

bool split_fields(std::string_view line, char delimiter, Fields& fields) {
  if (split_bare_fields(line, delimiter, fields)) return true;
  fields.clear();
  bool closed = true;
  const char* at = line.data();
  const char* const end = at + line.size();
  const auto field_end = [&](const char* from) {
    return delimiter == kBlanks ? std::find_if(from, end, is_blank)
                                : std::find(from, end, delimiter);
  };
  while (true) {
    while (at < end && is_blank(*at) && *at != delimiter) ++at;
    if (at == end && delimiter == kBlanks) return closed;
    const bool opens = at < end && *at == '"';
    const char* close = opens ? closing_quote(at, end) : end;
    if (opens && close == end) closed = false;
    const char* stop = field_end(close == end ? at : close);
    const bool quoted = close != end && trimmed(close + 1, stop).empty();
    fields.push_back(quoted ? trimmed(at + 1, close) : trimmed(at, stop));
    if (stop == end) return closed;
    at = stop + 1;
  }
}

MissingWords::MissingWords(std::vector<std::string> words) : words_(std::move(words)) {
  for (const std::string& word : words_) starts_[static_cast<unsigned char>(word[0])] = true;
}

std::string_view tagged_value(std::string_view text, std::string_view key) {
  std::string_view value;
  while (!text.empty()) {
    const std::string_view pair = text.substr(0, text.find(';'));
    text.remove_prefix(std::min(text.size(), pair.size() + 1));
    if (pair.size() > key.size() && pair[key.size()] == '=' && pair.substr(0, key.size()) == key) {
      value = pair.substr(key.size() + 1);
    }
  }
  return value.substr(0, value.find('\n'));
}

std::optional<PackedId> unpack_id(std::string_view id) {
  PackedId packed;
  packed.chr = without_chr_prefix(take_until(id, ":_-"));
  const std::string_view digits = take_until(id, ":_-[");
  if (!made_of(packed.chr, "0123456789XYMTxymt") || packed.chr.size() > 2 ||
      !made_of(digits, "0123456789") ||
      std::from_chars(digits.data(), digits.data() + digits.size(), packed.pos).ec != std::errc()) {
    return std::nullopt;
  }
  const std::string_view first = take_until(id, ":_-/"), second = take_until(id, ":_-/");
  if (made_of(first, "ACGTNacgtn") && made_of(second, "ACGTNacgtn")) {
    packed.first_allele = first;
    packed.second_allele = second;
  }
  return packed;
}

}  // namespace pgsbayes
