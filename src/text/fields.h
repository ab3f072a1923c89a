#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace pgsbayes {

using Fields = std::vector<std::string_view>;

// As a delimiter, stands for any run of spaces and tabs.
constexpr char kBlanks = '\0';

// Cuts a line into `fields`, without their padding or enclosing quotes. Returns false if the last
// quote is still open.
bool split_fields(std::string_view line, char delimiter, Fields& fields);

struct PackedId {
  std::string_view chr, first_allele, second_allele;
  int pos = 0;
};

// Reads IDs such as 1:123, chr1_123_A_G and 1:123_A/G_rs1. The alleles may be empty.
std::optional<PackedId> unpack_id(std::string_view id);

}  // namespace pgsbayes
