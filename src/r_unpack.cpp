// gzip and zstd for the table readers. R's own connections take a truncated gzip file for whole.

#include <Rcpp.h>
#include <zlib.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/input_stream.h"

namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 18;

}  // namespace

// The first bytes of a file, decompressed.
// [[Rcpp::export(rng = false)]]
Rcpp::RawVector cpp_first_bytes(const std::string& path, double most) {
  std::string bytes(static_cast<std::size_t>(most), '\0');
  bytes.resize(pgsbayes::InputStream(path).read(bytes.data(), bytes.size()));
  return {bytes.begin(), bytes.end()};
}

// Decompresses a file into `copy`, unless that is empty. Gives how many lines that are not empty
// have each byte as their `initials`, whether the last is `complete`, whether there
// is a `zero` byte, and whether the text is `bare` of quotes, no-break spaces and carriage returns.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_unpack_text(const std::string& path, const std::string& copy) {
  pgsbayes::InputStream input(path);
  std::ofstream output;
  if (!copy.empty()) output.open(copy, std::ios::binary);
  std::string block(kBlockBytes, '\0');
  Rcpp::NumericVector initials(256);
  bool at_start = true, complete = true, zero = false, bare = true;
  while (const std::size_t size = input.read(block.data(), block.size())) {
    std::string_view text(block.data(), size);
    if (!copy.empty()) output << text;
    const auto holds = [text](char byte) { return text.find(byte) != std::string_view::npos; };
    zero = zero || holds('\0');
    bare = bare && !holds('"') && !holds('\xa0') && !holds('\r');
    complete = text.back() == '\n' || text.back() == '\r';
    while (!text.empty()) {
      if (at_start && text[0] != '\n' && text[0] != '\r')
        ++initials[static_cast<unsigned char>(text[0])];
      const std::size_t end = std::min(text.find('\n'), text.size() - 1);
      at_start = text[end] == '\n';
      text.remove_prefix(end + 1);
    }
    Rcpp::checkUserInterrupt();
  }
  if (!copy.empty() && !output.flush()) {
    throw pgsbayes::Error("There is no room to unpack '" + path + "' into '" + copy +
                          "'. Start R with TMPDIR set to a larger disk.");
  }
  return Rcpp::List::create(Rcpp::Named("initials") = initials, Rcpp::Named("complete") = complete,
                            Rcpp::Named("zero") = zero, Rcpp::Named("bare") = bare);
}

// The CRC-32 of a file, as a zip archive records it. R's unzip() does not check it.
// [[Rcpp::export(rng = false)]]
double cpp_file_crc32(const std::string& path) {
  std::ifstream input(path, std::ios::binary);
  std::string block(kBlockBytes, '\0');
  uLong crc = 0;
  while (input.read(block.data(), kBlockBytes).gcount() > 0) {
    crc =
        crc32(crc, reinterpret_cast<const Bytef*>(block.data()), static_cast<uInt>(input.gcount()));
  }
  return static_cast<double>(crc);
}
