#include "genotypes/source.h"

namespace pgsbayes {

void GenotypeReader::read_calls(const std::uint32_t* variants, std::size_t count,
                                std::uint8_t* calls) {
  dosage_scratch_.resize(people_);
  for (std::size_t k = 0; k < count; ++k) {
    read_dosages(variants[k], dosage_scratch_.data());
    pack_dosages(dosage_scratch_.data(), people_, calls + k * packed_bytes(people_));
  }
}

void GenotypeReader::read_dosages(std::uint32_t variant, double* dosages) {
  call_scratch_.resize(packed_bytes(people_));
  read_calls(&variant, 1, call_scratch_.data());
  unpack_calls(call_scratch_.data(), people_, dosages);
}

bool GenotypeReader::read_ploidy(std::uint32_t /*variant*/, std::uint8_t* /*ploidy*/) {
  return false;
}

}  // namespace pgsbayes
