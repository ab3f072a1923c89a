#include "genotypes/plink/pgen_record.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "genotypes/calls.h"
#include "genotypes/plink/pgen_dosages.h"
#include "support/cpu.h"

namespace pgsbayes {
namespace {

constexpr std::array<Call, 4> kCallOfCode{kZero, kOne, kTwo, kMissing};
constexpr std::uint64_t kLowBits = 0x5555555555555555;

// Applies a rule that treats every pair of bits alike.
template <typename Rule>
void map_pairs(const std::uint8_t* from, std::size_t bytes, std::uint8_t* to, Rule rule) {
  using Words = std::uint64_t __attribute__((vector_size(16)));
  std::size_t done = 0;
  for (Words words; done + sizeof words <= bytes; done += sizeof words) {
    std::memcpy(&words, from + done, sizeof words);
    words = rule(words);
    std::memcpy(to + done, &words, sizeof words);
  }
  for (; done < bytes; ++done)
    to[done] = static_cast<std::uint8_t>(rule(std::uint64_t{from[done]}));
}

void recode(const std::uint8_t* codes, std::size_t bytes, std::uint8_t* calls) {
  map_pairs(codes, bytes, calls, [](auto x) { return ~(x ^ ((x >> 1) & kLowBits)); });
}

void swap_homozygotes(std::uint8_t* calls, std::size_t bytes) {
  map_pairs(calls, bytes, calls, [](auto x) {
    const auto homozygous = ~(x ^ (x >> 1)) & kLowBits;
    return x ^ (homozygous | (homozygous << 1));
  });
}

void zero_all_but_missing(std::uint8_t* calls, std::size_t bytes) {
  map_pairs(calls, bytes, calls, [](auto x) { return ~(((x & kLowBits) << 1) & ~x); });
}

PGSBAYES_INLINE std::uint32_t read_varint(ByteCursor& bytes) {
  // The gaps between carriers take one byte or two, in no order that a branch could predict.
  if (bytes.left() >= 2) {
    const std::uint32_t pair = ByteCursor(bytes).read<std::uint16_t>(), more = pair >> 7 & 1;
    if ((pair & 0x8080) != 0x8080) {
      bytes.take(1 + more);
      return (pair & 0x7F) | (pair >> 1 & 0x3F80) * more;
    }
  }
  std::uint32_t byte = *bytes.take(1), number = byte;
  for (unsigned shift = 7; byte >= 0x80; shift += 7) {
    if (shift > 28) throw Malformed("a number is too long");
    byte = *bytes.take(1);
    number += (byte - 1) << shift;  // the 1 cancels the last byte's continuation bit
  }
  return number;
}

// For each of the 256 values of a byte, its bits spread out to the low bits of eight pairs.
constexpr auto kSpreadBits = [] {
  std::array<std::uint16_t, 256> table{};
  for (unsigned k = 0; k < 256 * 8; ++k) table[k / 8] |= (k / 8 >> (k % 8) & 1) << (2 * (k % 8));
  return table;
}();

std::size_t count_set_bits(const std::uint8_t* bits, std::size_t count) {
  std::size_t set = 0;
  for (; count >= 32; count -= 32, bits += 4) {
    set += __builtin_popcount(little_endian<std::uint32_t>(bits));
  }
  return set + __builtin_popcount(bits_at(bits, 0, count));
}

// The widths of allele numbers are powers of two up to 16 bits.
unsigned bits_for(std::uint32_t values) {
  if (values <= 1) return 0;
  for (unsigned width = 1; width <= 16; width *= 2) {
    if (values <= 1U << width) return width;
  }
  return 24;
}

}  // namespace

// Reads what the specification calls a difflist.
template <bool kWithCodes, typename Use>
void PgenRecord::for_each_listed(Use use) {
  constexpr std::size_t kGroup = 64;
  ByteCursor bytes = bytes_;  // a copy, which stays in registers while `use` writes bytes
  const std::size_t count = read_varint(bytes), people = people_;
  if (count > people) throw Malformed("a list is longer than the number of people");
  if (count > 0) {
    // PLINK 2 sizes these for the number of people, not for the highest index.
    std::size_t width = 1;
    while (people >> (8 * width) != 0) ++width;
    const std::size_t groups = (count + kGroup - 1) / kGroup;
    const std::uint8_t* const firsts = bytes.take(groups * width + groups - 1);
    const std::uint8_t* const codes = kWithCodes ? bytes.take(packed_bytes(count)) : nullptr;
    for (std::size_t first = 0; first < count; first += kGroup) {
      std::uint64_t person = little_endian(firsts + first / kGroup * width, width);
      const std::size_t end = std::min(count, first + kGroup);
      for (std::size_t k = first;; person += read_varint(bytes)) {
        if (person >= people) throw Malformed("a list names a person who does not exist");
        use(static_cast<std::uint32_t>(person), kWithCodes ? unsigned{call_at(codes, k)} : 0U);
        if (++k == end) break;
      }
    }
  }
  bytes_ = bytes;
}

void PgenRecord::read_two_categories(std::uint8_t* calls) {
  const unsigned pair = bytes_.read<std::uint8_t>();
  const unsigned low = pair / 4, high = low + pair % 4;
  if (high > 3 || high == low) throw Malformed("the two commonest genotypes are invalid");
  const std::uint64_t all_low = kCallOfCode[low] * kLowBits;
  const std::uint64_t change = kCallOfCode[low] ^ kCallOfCode[high];
  const std::uint8_t* const bits = bytes_.take_bits(people_);
  const std::size_t bytes = packed_bytes(people_);
  std::size_t done = 0;
  for (; done + 8 <= bytes; done += 8) {
    const auto spread = [&](std::size_t k) {
      return std::uint64_t{kSpreadBits[bits[done / 2 + k]]} << (16 * k);
    };
    const std::uint64_t word = all_low ^ (spread(0) | spread(1) | spread(2) | spread(3)) * change;
    const auto stored = little_endian<std::uint64_t>(&word);
    std::memcpy(calls + done, &stored, sizeof stored);
  }
  for (; done < bytes; ++done)
    calls[done] = all_low ^ kSpreadBits[bits_at(bits, 4 * done, 4)] * change;
}

void PgenRecord::read_calls(std::uint8_t* calls) {
  const std::size_t bytes = packed_bytes(people_);
  const unsigned storage = type_ & 7;
  if (storage == 0) return recode(bytes_.take(bytes), bytes, calls);
  if (storage == 5) throw Malformed("its record type is not one that PLINK 2 defines");
  if (storage == 1) read_two_categories(calls);
  if (storage >= 4) std::memset(calls, kCallOfCode[storage - 4] * 0x55, bytes);
  for_each_listed<true>(
      [calls](std::uint32_t person, unsigned code) { set_call(calls, person, kCallOfCode[code]); });
  if (storage == 3) swap_homozygotes(calls, bytes);
}

bool PgenRecord::read_sparse(std::size_t most, SparseCalls& calls) {
  ByteCursor start = bytes_;
  const std::size_t count = read_varint(start);
  if (count > most) return false;
  calls.usual = kCallOfCode[type_ & 3];
  calls.exceptions.resize(count);
  for_each_listed<true>([out = calls.exceptions.data(), next = std::uint32_t{0}](
                            std::uint32_t person, unsigned code) mutable {
    if (person < next) throw Malformed("a list of people is out of order");
    next = person + 1;
    *out++ = {person, kCallOfCode[code]};
  });
  return true;
}

// The people, of those with the call `among`, who carry an ALT allele after the first.
std::vector<std::uint32_t> PgenRecord::read_patched(unsigned format, Call among,
                                                    const std::uint8_t* calls) {
  std::vector<std::uint32_t> patched;
  if (format == 1) {
    for_each_listed<false>([&](std::uint32_t person, unsigned) { patched.push_back(person); });
  } else if (format == 0) {
    unsigned bits = 0;
    for (std::uint32_t person = 0, seen = 0; person < people_; ++person) {
      if (call_at(calls, person) != among) continue;
      if (seen % 8 == 0) bits = *bytes_.take(1);
      if ((bits >> (seen++ % 8) & 1) != 0) patched.push_back(person);
    }
  } else if (format != 15) {
    throw Malformed("its multiallelic calls are not stored in a way that PLINK 2 defines");
  }
  return patched;
}

void PgenRecord::select_allele(const SiteIndex::Place& place, std::uint8_t* calls) {
  const bool has_patches = (type_ & 8) != 0;
  if (has_patches && place.alts < 2) throw Malformed("it has more alleles than the .pvar lists");
  if (place.alts < 2) return;
  if (has_dosages(type_)) throw Malformed("PLINK 2 defines no dosages for multiallelic variants");
  const unsigned formats = has_patches ? bytes_.read<std::uint8_t>() : 0xFF;

  const std::vector<std::uint32_t> with_one = read_patched(formats & 15, kOne, calls);
  const unsigned one_width = bits_for(place.alts - 1);
  const std::uint8_t* const ones = bytes_.take_bits(with_one.size() * one_width);
  // With two ALT alleles, the second of a patched pair can only be the second.
  const std::vector<std::uint32_t> with_two = read_patched(formats >> 4, kTwo, calls);
  const unsigned width = bits_for(place.alts), stride = place.alts == 2 ? 1 : 2 * width;
  const std::uint8_t* const pairs = bytes_.take_bits(with_two.size() * stride);

  if (place.allele > 1) zero_all_but_missing(calls, packed_bytes(people_));
  for (std::size_t k = 0; k < with_one.size(); ++k) {
    const bool carried = bits_at(ones, k * one_width, one_width) + 2 == place.allele;
    set_call(calls, with_one[k], carried ? kOne : kZero);
  }
  for (std::size_t k = 0; k < with_two.size(); ++k) {
    const std::uint32_t first = bits_at(pairs, k * stride, width) + 1;
    const std::uint32_t second = stride == 1 ? 2 : bits_at(pairs, k * stride + width, width) + 1;
    set_call(calls, with_two[k], kCallOfCode[(first == place.allele) + (second == place.allele)]);
  }
}

void PgenRecord::skip_phase(const std::uint8_t* calls) {
  const DosageMoments moments = call_moments(calls, people_);
  const auto heterozygous = static_cast<std::size_t>(2 * moments.sum - moments.sum_squares);
  const std::uint8_t* const bits = bytes_.take_bits(1 + heterozygous);
  if ((bits[0] & 1) != 0) bytes_.take_bits(count_set_bits(bits, 1 + heterozygous) - 1);
}

void PgenRecord::read_steps(const std::uint8_t* calls, Steps* steps) {
  if (!has_dosages(type_)) return;
  if ((type_ & 0x10) != 0) skip_phase(calls);
  const unsigned storage = type_ & 0x60;
  if (storage == 0x20) {
    const ByteCursor list = bytes_;
    for_each_listed<false>([](std::uint32_t, unsigned) {});
    ByteCursor values = std::exchange(bytes_, list);
    for_each_listed<false>([&](std::uint32_t person, unsigned) {
      steps[person] = values.read<Steps>();
      check_dosage(steps[person]);
    });
  } else if (storage == 0x40) {
    copy_dosages(bytes_, people_, steps);
  } else {
    const std::uint8_t* const present = bytes_.take_bits(people_);
    spread_dosages(present, bytes_, people_, steps);
  }
}

}  // namespace pgsbayes
