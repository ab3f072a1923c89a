#include "genotypes/table_source.h"

#include <memory>
#include <utility>

namespace pgsbayes {
namespace {

class EmptyReader final : public GenotypeReader {
 public:
  using GenotypeReader::GenotypeReader;
  void read_dosages(std::uint32_t /*variant*/, double* /*dosages*/) override {}
};

class TableSource final : public GenotypeSource {
 public:
  TableSource(VariantTable variants, PersonTable people) {
    variants_ = std::move(variants);
    people_ = std::move(people);
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<EmptyReader>(people_.size());
  }
  bool has_dosages() const override { return false; }
};

}  // namespace

SourcePtr open_table(VariantTable variants) {
  return std::make_shared<TableSource>(std::move(variants), PersonTable());
}

SourcePtr open_table(PersonTable people) {
  return std::make_shared<TableSource>(VariantTable(), std::move(people));
}

}  // namespace pgsbayes
