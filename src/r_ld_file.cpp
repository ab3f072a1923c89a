#include <algorithm>
#include <string>

#include "r_glue.h"
#include "r_ld.h"
#include "support/codecs.h"

using namespace pgsbayes;

// [[Rcpp::export(rng = false)]]
double cpp_checksum(const Rcpp::RawVector& bytes) { return crc32_of(bytes.begin(), bytes.size()); }

// The CRC-32 of the CRC-32s of a band's values, taken four megabytes at a time.
// [[Rcpp::export(rng = false)]]
double cpp_band_checksum(const Rcpp::List& band, const Rcpp::List& workers) {
  constexpr std::size_t kChunk = std::size_t{1} << 21U;
  const LoadedBand loaded = as_stored_band(band).load();
  const std::size_t count = loaded.band().shape.offset.back();
  std::vector<std::uint32_t> sums(ceil_div(count, kChunk));
  parallel_for(sums.size(), as_workers(workers), [&](std::size_t k, std::size_t /*worker*/) {
    sums[k] = crc32_of(loaded.band().values + k * kChunk,
                       std::min(kChunk, count - k * kChunk) * sizeof(std::int16_t));
  });
  return crc32_of(sums.data(), sums.size() * sizeof(std::uint32_t));
}

// [[Rcpp::export(rng = false)]]
void cpp_copy_band(const Rcpp::List& band, const std::string& file, double offset) {
  const LoadedBand loaded = as_stored_band(band).load();
  write_bytes(file, static_cast<std::uint64_t>(offset), loaded.band().values,
              loaded.band().shape.offset.back() * sizeof(std::int16_t));
}
