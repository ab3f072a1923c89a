#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "genotypes/tables.h"

namespace pgsbayes {

// The header of a VCF or BCF file.
struct VcfHeader {
  bool is_bcf = false;
  bool has_block_lengths = false;  // whether it declares FORMAT/LEN
  std::uint64_t bytes = 0;         // once decompressed
  PersonTable people;
  // BCF records give these as numbers.
  std::map<std::int32_t, std::string> contigs;
  std::map<std::string, std::int32_t, std::less<>> keys;

  // Negative for a key that the header does not declare.
  std::int32_t key(std::string_view name) const {
    const auto found = keys.find(name);
    return found == keys.end() ? -1 : found->second;
  }
};

VcfHeader read_vcf_header(const std::string& path);

// Whether the file starts, once decompressed, as a VCF or a BCF does.
bool is_vcf(const std::string& path);

}  // namespace pgsbayes
