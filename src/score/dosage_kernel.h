#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "genotypes/steps.h"
#include "score/terms.h"

namespace pgsbayes {

// The kernels read up to this many steps past the last person's.
constexpr std::size_t kStepPadding = 64;

// One variant's dosages: in `steps` where the file has them so, and otherwise in `dosages`. Either
// kind of number is called a cell.
struct DosageRow {
  const Steps* steps = nullptr;
  const double* dosages = nullptr;
  double unit = 1;  // the dosage of a cell of 1
  bool is_complete = true;
};

// Sets `moments`, and returns true if every known dosage is from 0 to 2.
bool scan_dosages(const double* dosages, std::size_t people, DosageMoments& moments);

// Packs a call for each person: kMissing where their dosage is, and kTwo elsewhere.
void pack_missing(const DosageRow& row, std::size_t people, std::uint8_t* calls);

// Running sums, one for each person, and what each of some rows adds to them.
struct SweptColumn {
  Shape shape;
  const CallValues* values;
  double* sums;
};

// Adds rows to columns in double precision. They must come in the order of their shapes, and none
// may be kOnlyMissing. It holds only scratch space.
class DosageSweep {
 public:
  // To the column's constant, a cell x adds slope * x, and bend times x^2 if the column is square,
  // or times max(x, one) if it is bent. A missing cell adds `missing`.
  struct Terms {
    double slope, bend, one, missing;
  };
  struct Plan {
    Shape shape;
    double constant;
    const Terms* terms;
    double* sums;
  };

  void add(const std::vector<DosageRow>& rows, const std::vector<SweptColumn>& columns,
           std::size_t people);

 private:
  std::vector<Terms> terms_;
  std::vector<Plan> plans_;
};

}  // namespace pgsbayes
