#include "genotypes/vcf_header.h"

#include <algorithm>
#include <charconv>

#include "genotypes/bytes.h"
#include "genotypes/lines.h"
#include "support/input_stream.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kNowhere = std::string::npos;
constexpr std::size_t kBcfPrefixBytes = 9, kFixedColumns = 9;
constexpr std::size_t kLongestHeader = std::size_t{1} << 28;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

// The start of a file, read as far as it is asked for.
class Opening {
 public:
  explicit Opening(const std::string& path) : stream_(path) { extend(); }
  const std::string& text() const { return text_; }
  bool extend() {
    constexpr std::size_t kStep = 1 << 14;
    if (text_.size() > kLongestHeader) throw Malformed("it does not end");
    const std::size_t before = text_.size();
    text_.resize(before + kStep);
    text_.resize(before + stream_.read(text_.data() + before, kStep));
    return text_.size() > before;
  }
  // The end of the line that starts at `begin`, after its line break.
  std::size_t line_end(std::size_t begin) {
    for (std::size_t from = begin;;) {
      const std::size_t end = text_.find('\n', from);
      if (end != kNowhere) return end + 1;
      from = text_.size();
      if (!extend()) throw Malformed("the file ends before the line of column names does");
    }
  }

 private:
  InputStream stream_;
  std::string text_;
};

// The value of `name` in a line such as ##INFO=<ID=DP,Description="a, b",IDX=3>.
std::string_view attribute(std::string_view line, std::string_view name) {
  bool quoted = false;
  for (std::size_t k = line.find('<'); k < line.size(); ++k) {
    if (quoted && line[k] == '\\') {
      ++k;
    } else if (line[k] == '"') {
      quoted = !quoted;
    } else if (!quoted && (line[k] == '<' || line[k] == ',') &&
               starts_with(line.substr(k + 1), name)) {
      const std::string_view rest = line.substr(k + 1 + name.size());
      return rest.substr(0, rest.find_first_of(",>"));
    }
  }
  return {};
}

void declare(std::string_view line, VcfHeader& header) {
  const bool is_contig = starts_with(line, "##contig=");
  if (!is_contig && !starts_with(line, "##INFO=") && !starts_with(line, "##FORMAT=") &&
      !starts_with(line, "##FILTER=")) {
    return;
  }
  const std::string id(attribute(line, "ID="));
  const std::string_view index = attribute(line, "IDX=");
  auto number = static_cast<std::int32_t>(is_contig ? header.contigs.size() : header.keys.size());
  std::from_chars(index.data(), index.data() + index.size(), number);
  if (is_contig) {
    header.contigs.emplace(number, id);
  } else {
    header.keys.emplace(id, number);
  }
}

void name_people(std::string_view line, VcfHeader& header) {
  line = line.substr(0, line.find_last_not_of("\t\r\n") + 1);
  if (line.find('\t') == kNowhere) throw Malformed("its columns are not separated by tabs");
  std::size_t column = 0;
  for_each_piece(line, '\t', [&](std::string_view id) {
    if (column++ >= kFixedColumns) header.people.push_back("", id, Sex::kUnknown);
  });
}

VcfHeader parse_header(const std::string& path) {
  Opening opening(path);
  VcfHeader header;
  header.keys.emplace("PASS", 0);
  header.is_bcf = starts_with(opening.text(), "BCF");
  std::size_t begin = starts_with(opening.text(), kByteOrderMark) ? kByteOrderMark.size() : 0;
  if (header.is_bcf) {
    ByteCursor prefix(opening.text().data(), opening.text().size());
    if (prefix.take(5)[3] != 2) {
      throw Error("'" + path + "' is in an unsupported version of BCF. Version 2 is read.");
    }
    header.bytes = kBcfPrefixBytes + std::uint64_t{prefix.read<std::uint32_t>()};
    begin = kBcfPrefixBytes;
  }
  for (std::size_t end = 0;; begin = end) {
    end = opening.line_end(begin);
    const std::string_view line = std::string_view(opening.text()).substr(begin, end - begin);
    if (starts_with(line, "#CHROM")) {
      name_people(line, header);
      if (header.is_bcf && header.bytes < end) throw Malformed("it is longer than it says");
      header.bytes = std::max<std::uint64_t>(header.bytes, end);
      return header;
    }
    if (line[0] != '#' && line.size() > 2) throw Malformed("no #CHROM line precedes the data");
    declare(line, header);
  }
}

}  // namespace

VcfHeader read_vcf_header(const std::string& path) {
  try {
    return parse_header(path);
  } catch (const Malformed& problem) {
    throw corrupt_file(path, "its header", problem);
  }
}

bool is_vcf(const std::string& path) {
  const Opening opening(path);
  return starts_with(opening.text(), "BCF\2") || starts_with(opening.text(), "##fileformat=VCF");
}

}  // namespace pgsbayes
