#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "genotypes/source.h"
#include "support/parallel.h"

namespace pgsbayes {

// Gives `use` each place in `variants`, with the packed calls of these `people`, after which 16
// more bytes may be read. It is called on several threads, each of which takes whole runs of 8
// places.
void read_chosen_calls(const GenotypeSource& source, const std::vector<std::uint32_t>& people,
                       const std::vector<std::uint32_t>& variants, const Workers& workers,
                       const std::function<void(std::size_t, const std::uint8_t*)>& use);

}  // namespace pgsbayes
