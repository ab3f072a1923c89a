#include "text/fields.h"

#include <algorithm>
#include <charconv>
#include <cstddef>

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

}  // namespace

bool split_fields(std::string_view line, char delimiter, Fields& fields) {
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

std::optional<PackedId> unpack_id(std::string_view id) {
  PackedId packed;
  packed.chr = take_until(id, ":_-");
  if (packed.chr.substr(0, 3) == "chr" || packed.chr.substr(0, 3) == "CHR") {
    packed.chr.remove_prefix(3);
  }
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
