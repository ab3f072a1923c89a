#pragma once

#include <cstdint>
#include <vector>

#include "genotypes/source.h"

namespace pgsbayes {

// A source, and where it keeps each person of the whole.
struct Part {
  SourcePtr source;
  std::vector<std::uint32_t> people;
};

// The variants of each part in turn. One part alone is a subset of its people.
SourcePtr join_sources(std::vector<Part> parts);

}  // namespace pgsbayes
