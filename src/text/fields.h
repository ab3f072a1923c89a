#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pgsbayes {

using Fields = std::vector<std::string_view>;

// As a delimiter, stands for any run of spaces and tabs.
constexpr char kBlanks = '\0';

// Cuts a line into `fields`, without their padding or enclosing quotes. Returns false if the last
// quote is still open.
bool split_fields(std::string_view line, char delimiter, Fields& fields);

// The spellings of a missing value, beside the empty one.
class MissingWords {
 public:
  explicit MissingWords(std::vector<std::string> words = {});
  bool has(std::string_view value) const {
    return value.empty() || (starts_[static_cast<unsigned char>(value[0])] &&
                             std::find(words_.begin(), words_.end(), value) != words_.end());
  }

 private:
  std::vector<std::string> words_;
  std::array<bool, 256> starts_{};
};

// The last value of `key` in a text such as "a=1;b=2", or else nothing.
std::string_view tagged_value(std::string_view text, std::string_view key);

struct PackedId {
  std::string_view chr, first_allele, second_allele;
  int pos = 0;
};

// Reads IDs such as 1:123, chr1_123_A_G and 1:123_A/G_rs1. The alleles may be empty.
std::optional<PackedId> unpack_id(std::string_view id);

}  // namespace pgsbayes
