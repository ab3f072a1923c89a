#pragma once

#include <string>

#include "genotypes/source.h"
#include "genotypes/wanted.h"

// One person's download from 23andMe, AncestryDNA, MyHeritage, FamilyTreeDNA or their like: a row
// for each probe, with its ID, chromosome, position and the letters that the person has.
namespace pgsbayes {

bool is_consumer_file(const std::string& path);

// The file names no allele that the person lacks. So a heterozygote has one copy of its second
// letter, and a homozygote no copy of an unnamed allele. Without `wanted`, every probe is kept.
SourcePtr open_consumer_file(const std::string& path, const std::string& person,
                             const WantedSites* wanted);

}  // namespace pgsbayes
