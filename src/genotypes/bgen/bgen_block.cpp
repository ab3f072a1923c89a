#include "genotypes/bgen/bgen_block.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "genotypes/calls.h"
#include "genotypes/genotype_order.h"
#include "support/cpu.h"

namespace pgsbayes {
namespace {

constexpr unsigned kMissingBit = 0x80, kPloidyBits = 0x3F;
constexpr bool kIsLittleEndian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

// Writers round each probability by itself, so a sum can pass 1 by a unit or two.
void check_total(std::int64_t total, std::int64_t one) {
  if (total > one + 2 + one / 100) throw Malformed("probabilities add up to more than 1");
}

}  // namespace

void read_layout_1(ByteCursor block, std::size_t people, double* dosages) {
  const std::uint8_t* values = block.take(6 * std::uint64_t{people});
  for (std::size_t i = 0; i < people; ++i, values += 6) {
    const int one = little_endian<std::uint16_t>(values + 2);
    const int two = little_endian<std::uint16_t>(values + 4);
    const int total = little_endian<std::uint16_t>(values) + one + two;
    check_total(total, 32768);
    dosages[i] = total == 0 ? kMissingDosage : static_cast<double>(one + 2 * two) / total;
  }
}

Layout2Block::Layout2Block(ByteCursor block, std::size_t people, const SiteIndex::Place& place)
    : people_(people), place_(place) {
  if (block.read<std::uint32_t>() != people) throw Malformed("it has another number of people");
  if (block.read<std::uint16_t>() != place.alts + 1) {
    throw Malformed("it has two different numbers of alleles");
  }
  all_diploid_ = block.read<std::uint16_t>() == 0x0202;  // the lowest and the highest ploidy
  ploidy_ = block.take(people);
  const auto phased = block.read<std::uint8_t>();
  phased_ = phased == 1;
  width_ = block.read<std::uint8_t>();
  if (phased > 1 || width_ < 1 || width_ > 32) throw Malformed("its phase or bit depth is invalid");
  value_bytes_ = block.left();
  values_ = block.take(value_bytes_);
}

void Layout2Block::read_ploidy(std::uint8_t* ploidy) const {
  for (std::size_t i = 0; i < people_; ++i) {
    ploidy[i] = (ploidy_[i] & kMissingBit) != 0 ? 0 : ploidy_[i] & kPloidyBits;
  }
}

// Two alleles, and two numbers for each person.
bool Layout2Block::is_plain() const {
  return all_diploid_ && place_.alts == 1 &&
         value_bytes_ * 8 >= 2 * std::uint64_t{width_} * people_;
}

template <typename Value>
void Layout2Block::mark_missing(Value* values, Value missing) const {
  for (std::size_t first = 0; first < people_; first += 64) {
    const std::size_t count = std::min<std::size_t>(64, people_ - first);
    // One word of flags for 64 people makes for few mispredicted branches.
    std::uint64_t flags = 0;
    std::size_t i = 0;
    for (; i + 8 <= count; i += 8) {
      const auto tops = little_endian<std::uint64_t>(ploidy_ + first + i) & 0x8080808080808080;
      flags |= tops * 0x0002040810204081 >> 56 << i;
    }
    for (; i < count; ++i) flags |= std::uint64_t{ploidy_[first + i]} / kMissingBit << i;
    for (; flags != 0; flags &= flags - 1) values[first + __builtin_ctzll(flags)] = missing;
  }
}

// Both stored numbers are about the first allele: no and one copy of the second, or each haplotype.
template <typename Pair>
void Layout2Block::read_diploid(double* dosages, std::size_t done, Pair pair_of) const {
  const std::int64_t one = (std::int64_t{1} << width_) - 1, first_weight = phased_ ? 1 : 2;
  const double unit = 1 / static_cast<double>(one);
  std::int64_t highest = 0;
  for (std::size_t i = done; i < people_; ++i) {
    const auto [first, second] = pair_of(i);
    const std::int64_t copies = std::max<std::int64_t>(2 * one - first_weight * first - second, 0);
    dosages[i] = static_cast<double>(copies) * unit;
    highest = std::max(highest, first + second);
  }
  if (!phased_) check_total(highest, one);
  mark_missing(dosages, kMissingDosage);
}

// As read_diploid(), by vectors. Returns the people done.
std::size_t Layout2Block::read_sixteen_bits(double* dosages) const {
  using Lanes = VectorOf<std::int32_t, 4>::Type;
  using Doubles = VectorOf<double, 4>::Type;
  constexpr std::int32_t kOne = 0xFFFF;
  const std::int32_t first_twice = phased_ ? 0 : -1;
  Lanes highest{};
  std::size_t done = 0;
  for (Lanes pairs; kIsLittleEndian && done + 4 <= people_; done += 4) {
    std::memcpy(&pairs, values_ + 4 * done, sizeof pairs);
    const Lanes first = pairs & kOne, total = first + (pairs >> 16 & kOne);
    const Lanes copies = 2 * kOne - total - (first & first_twice);
    const Doubles scaled =
        __builtin_convertvector(copies & ~(copies >> 31), Doubles) * (1.0 / kOne);
    std::memcpy(dosages + done, &scaled, sizeof scaled);
    highest = total > highest ? total : highest;
  }
  for (std::size_t lane = 0; lane < 4 && !phased_; ++lane) check_total(highest[lane], kOne);
  return done;
}

unsigned Layout2Block::read_steps(Steps* steps) const {
  if (width_ != 8 || !is_plain()) return 0;
  using Lanes = VectorOf<std::int16_t, 8>::Type;
  constexpr std::int16_t kOne = 255, kStepsPerUnit = kMostStepsPerCopy / kOne;
  const std::int16_t first_twice = phased_ ? 0 : -1;
  Lanes highest{};
  const auto convert = [&](std::size_t person, std::size_t count) {
    Lanes pairs{};
    std::memcpy(&pairs, values_ + 2 * person, 2 * count);
    const Lanes low = pairs & 0xFF, high = pairs >> 8 & 0xFF, total = low + high;
    const Lanes copies = 2 * kOne - total - ((kIsLittleEndian ? low : high) & first_twice);
    const Lanes scaled = (copies > 0 ? copies : Lanes{}) * kStepsPerUnit;
    std::memcpy(steps + person, &scaled, 2 * count);
    highest = total > highest ? total : highest;
  };
  const std::size_t whole = people_ - people_ % 8;
  for (std::size_t person = 0; person < whole; person += 8) convert(person, 8);
  convert(whole, people_ - whole);
  for (std::size_t lane = 0; lane < 8 && !phased_; ++lane) check_total(highest[lane], kOne);
  mark_missing(steps, kMissingSteps);
  return kOne * kStepsPerUnit;
}

// The last probability of each genotype or haplotype is not stored: it makes up the total.
void Layout2Block::read_any(double* dosages) const {
  const std::int64_t one = (std::int64_t{1} << width_) - 1;
  const std::uint64_t available = 8 * value_bytes_ / width_;
  GenotypeOrder order(place_.alts + 1, place_.allele);
  std::uint64_t next = 0;
  for (std::size_t i = 0; i < people_; ++i) {
    const unsigned ploidy = ploidy_[i] & kPloidyBits, lists = phased_ ? ploidy : 1;
    const std::vector<std::uint8_t>& copies = order.copies(phased_ ? 1 : ploidy, available + 1);
    if (copies.empty() || next + lists * (copies.size() - 1) > available) {
      throw Malformed("the probabilities end early");
    }
    std::int64_t expected = 0;
    for (unsigned list = 0; list < lists; ++list) {
      std::int64_t total = 0;
      for (std::size_t g = 0; g + 1 < copies.size(); ++g) {
        const std::int64_t probability = bits_at(values_, width_ * next++, width_);
        total += probability;
        expected += probability * copies[g];
      }
      check_total(total, one);
      expected += std::max<std::int64_t>(one - total, 0) * copies.back();
    }
    const bool missing = (ploidy_[i] & kMissingBit) != 0 || ploidy == 0;
    dosages[i] =
        missing
            ? kMissingDosage
            : std::min(2.0, 2 * static_cast<double>(expected) / static_cast<double>(one * ploidy));
  }
}

void Layout2Block::read_dosages(double* dosages) const {
  const std::uint64_t width = width_;
  if (!is_plain()) return read_any(dosages);
  using Pair = std::pair<std::int64_t, std::int64_t>;
  const std::uint8_t* const values = values_;
  if (width == 16) {
    read_diploid(dosages, read_sixteen_bits(dosages), [=](std::size_t i) {
      const auto both = little_endian<std::uint32_t>(values + 4 * i);
      return Pair(both & 0xFFFF, both >> 16);
    });
  } else {
    const std::uint64_t mask = (std::uint64_t{1} << width) - 1, bytes = value_bytes_;
    const auto at = [=](std::uint64_t bit) {
      if (bit / 8 + 8 > bytes) return std::uint64_t{bits_at(values, bit, width)};
      return little_endian<std::uint64_t>(values + bit / 8) >> (bit % 8) & mask;
    };
    read_diploid(dosages, 0,
                 [=](std::size_t i) { return Pair(at(2 * i * width), at((2 * i + 1) * width)); });
  }
}

}  // namespace pgsbayes
