#include "genotypes/vcf/vcf_header.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "genotypes/io/bytes.h"
#include "genotypes/io/lines.h"
#include "support/input_stream.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kNowhere = std::string::npos;
constexpr std::size_t kBcfPrefixBytes = 9, kFixedColumns = 9;
constexpr std::uint64_t kLongestHeader = std::uint64_t{1} << 28;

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
    if (id == "LEN" && starts_with(line, "##FORMAT=")) header.has_block_lengths = true;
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

std::string first_bytes(InputStream& stream, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(stream.read(bytes.data(), count));
  return bytes;
}

VcfHeader parse_header(const std::string& path) {
  InputStream stream(path);
  const std::string start = first_bytes(stream, kBcfPrefixBytes);
  VcfHeader header;
  header.keys.emplace("PASS", 0);
  header.is_bcf = starts_with(start, "BCF");
  if (header.is_bcf) {
    ByteCursor prefix(start.data(), start.size());
    if (prefix.take(5)[3] != 2) {
      throw Error("'" + path + "' is in an unsupported version of BCF. Version 2 is read.");
    }
    header.bytes = kBcfPrefixBytes + std::uint64_t{prefix.read<std::uint32_t>()};
  }
  LineReader lines(header.is_bcf ? std::move(stream) : InputStream(path));
  for (std::string_view line; lines.next(line) && !lines.lacks_break();) {
    if (starts_with(line, "#CHROM")) {
      name_people(line, header);
      if (!header.is_bcf) header.bytes = lines.bytes();
      if (header.is_bcf && header.bytes < kBcfPrefixBytes + lines.bytes())
        throw Malformed("it is longer than it says");
      return header;
    }
    if (line.size() > 1 && line[0] != '#') throw Malformed("no #CHROM line precedes the data");
    if (lines.bytes() > kLongestHeader) throw Malformed("it does not end");
    declare(line, header);
  }
  throw Malformed("the file ends before the line of column names does");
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
  InputStream stream(path);
  const std::string start = first_bytes(stream, 32);
  return starts_with(start, "BCF\2") || start.find("##fileformat=VCF") <= 3;
}

}  // namespace pgsbayes
