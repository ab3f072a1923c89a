#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace pgsbayes {

// Hard calls are packed four to a byte, first person in the low bits, with the codes of a .bed
// file. The names give the copies of the counted allele. Bits past the last person mean nothing.
enum Call : std::uint8_t { kTwo = 0, kMissing = 1, kOne = 2, kZero = 3 };

constexpr double kMissingDosage = std::numeric_limits<double>::quiet_NaN();

constexpr std::size_t packed_bytes(std::size_t people) { return (people + 3) / 4; }

inline Call call_at(const std::uint8_t* calls, std::size_t person) {
  return static_cast<Call>((calls[person / 4] >> (2 * (person % 4))) & 3);
}

inline void set_call(std::uint8_t* calls, std::size_t person, Call call) {
  const unsigned shift = 2 * (person % 4);
  calls[person / 4] = (calls[person / 4] & ~(3U << shift)) | (unsigned{call} << shift);
}

// Packs the Call that `call_of` gives for each person.
template <typename CallOf>
void pack_calls(std::size_t people, std::uint8_t* calls, CallOf call_of) {
  std::size_t i = 0;
  for (; i + 4 <= people; i += 4) {
    calls[i / 4] = call_of(i) | call_of(i + 1) << 2 | call_of(i + 2) << 4 | call_of(i + 3) << 6;
  }
  if (i < people) calls[i / 4] = 0;
  for (; i < people; ++i) calls[i / 4] |= call_of(i) << (2 * (i % 4));
}

// The calls of a variant at which few people differ from the rest.
struct SparseCalls {
  struct Exception {
    std::uint32_t person;
    Call call;
  };
  Call usual = kZero;
  std::vector<Exception> exceptions;  // each person at most once
};

// A missing call is a NaN dosage.
void unpack_calls(const std::uint8_t* calls, std::size_t people, double* dosages);

// Rounds each dosage to the nearest call.
void pack_dosages(const double* dosages, std::size_t people, std::uint8_t* calls);

// Sums over the people whose genotype at one variant is known.
struct DosageMoments {
  double called = 0;
  double sum = 0;
  double sum_squares = 0;

  double mean() const { return called > 0 ? sum / called : 0; }
};

DosageMoments call_moments(const std::uint8_t* calls, std::size_t people);
DosageMoments call_moments(const SparseCalls& calls, std::size_t people);

}  // namespace pgsbayes
