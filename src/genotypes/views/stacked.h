#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "genotypes/views/implied.h"
#include "support/parallel.h"

namespace pgsbayes {

// People who each have files of their own, as one source.
struct Stack {
  // It holds two bits for each call, or two bytes for each dosage.
  SourcePtr source;
  // For each person, the variants that they have a record of, and those that nothing is known of.
  std::vector<std::size_t> listed, unknown;
};

// Asks for each person's evidence in turn, on the calling thread, and keeps only their genotypes at
// `variants`. A variant that nothing is known of in anybody is left out.
Stack stack_people(PersonTable people, const VariantTable& variants, bool has_dosages,
                   const std::function<SiteEvidence(std::size_t person)>& evidence_of,
                   const Workers& workers = {});

}  // namespace pgsbayes
