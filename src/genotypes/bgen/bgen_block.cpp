#include "genotypes/bgen/bgen_block.h"

#include <algorithm>
#include <utility>

#include "genotypes/calls.h"
#include "genotypes/genotype_order.h"

namespace pgsbayes {
namespace {

constexpr unsigned kMissingBit = 0x80, kPloidyBits = 0x3F;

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

// Both stored numbers are about the first allele: no and one copy of the second, or each haplotype.
template <typename Pair>
void Layout2Block::read_diploid(double* dosages, Pair pair_of) const {
  const std::int64_t one = (std::int64_t{1} << width_) - 1, first_weight = phased_ ? 1 : 2;
  const double unit = 1 / static_cast<double>(one);
  std::int64_t highest = 0;
  for (std::size_t i = 0; i < people_; ++i) {
    const auto [first, second] = pair_of(i);
    const std::int64_t copies = std::max<std::int64_t>(2 * one - first_weight * first - second, 0);
    dosages[i] = static_cast<double>(copies) * unit;
    highest = std::max(highest, first + second);
  }
  if (!phased_) check_total(highest, one);
  for (std::size_t first = 0; first < people_; first += 8) {
    std::uint64_t flags = people_ - first >= 8 ? little_endian<std::uint64_t>(ploidy_ + first)
                                               : little_endian(ploidy_ + first, people_ - first);
    for (flags &= 0x8080808080808080; flags != 0; flags &= flags - 1) {
      dosages[first + __builtin_ctzll(flags) / 8] = kMissingDosage;
    }
  }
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
  if (!all_diploid_ || place_.alts != 1 || value_bytes_ * 8 < 2 * width * people_) {
    return read_any(dosages);
  }
  using Pair = std::pair<std::int64_t, std::int64_t>;
  const std::uint8_t* const values = values_;
  if (width == 8) {
    read_diploid(dosages, [=](std::size_t i) { return Pair(values[2 * i], values[2 * i + 1]); });
  } else if (width == 16) {
    read_diploid(dosages, [=](std::size_t i) {
      const auto both = little_endian<std::uint32_t>(values + 4 * i);
      return Pair(both & 0xFFFF, both >> 16);
    });
  } else {
    const std::uint64_t mask = (std::uint64_t{1} << width) - 1, bytes = value_bytes_;
    const auto at = [=](std::uint64_t bit) {
      if (bit / 8 + 8 > bytes) return std::uint64_t{bits_at(values, bit, width)};
      return little_endian<std::uint64_t>(values + bit / 8) >> (bit % 8) & mask;
    };
    read_diploid(dosages,
                 [=](std::size_t i) { return Pair(at(2 * i * width), at((2 * i + 1) * width)); });
  }
}

}  // namespace pgsbayes
