#pragma once

#include <string>

#include "genotypes/source.h"
#include "support/parallel.h"

namespace pgsbayes {

struct SampleFile {
  std::string path;        // empty if there is none
  bool overrides = false;  // whether it may rename people who have other IDs inside the BGEN file
};

// People with no IDs in either file are numbered from 1.
SourcePtr open_bgen(const std::string& path, const SampleFile& sample, const Workers& workers);

}  // namespace pgsbayes
