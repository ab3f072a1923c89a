#pragma once

#include <cstdint>
#include <limits>

namespace pgsbayes {

constexpr std::uint64_t kNoPosition = std::numeric_limits<std::uint64_t>::max();

// One number for a place, which ascends along a chromosome. A negative part is unknown.
constexpr std::uint64_t position_key(std::int64_t chr, std::int64_t pos) {
  return chr < 0 || pos < 0
             ? kNoPosition
             : static_cast<std::uint64_t>(chr) << 32 | static_cast<std::uint64_t>(pos);
}

// The key of position 0 on the same chromosome.
constexpr std::uint64_t chromosome_start(std::uint64_t key) { return key >> 32 << 32; }

}  // namespace pgsbayes
