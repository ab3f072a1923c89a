#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace pgsbayes {

// Picks some people's packed calls out of everyone's.
class Gather {
 public:
  // `people` ascend.
  explicit Gather(std::vector<std::uint32_t> people);

  // Reads up to 8 bytes past the calls, and writes up to 16 past the packed_bytes() of `out`.
  void operator()(const std::uint8_t* calls, std::uint8_t* out) const;

  // The people who are wanted from one run of 32.
  struct Run {
    std::uint64_t mask;
    std::uint32_t byte, bits;
  };

 private:
  std::vector<std::uint32_t> people_;
  std::vector<Run> runs_;
};

}  // namespace pgsbayes
