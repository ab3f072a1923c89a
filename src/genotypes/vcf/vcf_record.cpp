#include "genotypes/vcf/vcf_record.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "genotypes/io/bytes.h"

namespace pgsbayes {
namespace {

// Rounding in a file can take a dosage just out of range.
constexpr double kRounding = 0.01;

DosageUnits to_units(double dosage) {
  return static_cast<DosageUnits>(std::llrint(std::clamp(dosage, 0.0, 2.0) * kOneCopy));
}

bool is_probability(double value) { return value >= -kRounding && value <= 1 + kRounding; }

}  // namespace

void refuse_allele() { throw Malformed("a GT value is not a call of the site's alleles"); }

void refuse_field(const std::string& problem) {
  throw Malformed(problem + "; `open_genotypes(dosage_field = )` chooses another field");
}

DosageUnits select_dosage(const std::vector<double>& values, std::size_t alts, std::uint32_t allele,
                          unsigned ploidy) {
  if (values.size() != alts) refuse_field("DS lacks one value for each ALT allele");
  const double value = values[allele - 1];
  if (!(value >= -kRounding && value <= ploidy + kRounding)) {
    std::ostringstream problem;
    problem << "DS is " << value << " for a genotype of ploidy " << ploidy;
    refuse_field(problem.str());
  }
  return to_units(2 * value / ploidy);
}

DosageUnits sum_haplotypes(const std::vector<double>& values, std::size_t alts,
                           CalledAlleles& call) {
  if (alts != 1) refuse_field("HDS does not say which ALT allele its values belong to");
  if (values.size() > GenotypeOrder::kMostPloidy ||
      !std::all_of(values.begin(), values.end(), is_probability)) {
    refuse_field("the values of HDS are not dosages of haplotypes");
  }
  call = {static_cast<unsigned>(values.size()), 0, true};
  return to_units(2 * std::accumulate(values.begin(), values.end(), 0.0) / call.ploidy);
}

DosageUnits sum_allele_probabilities(const std::vector<double>& first,
                                     const std::vector<double>& second, std::size_t alts,
                                     const RowRequest& request, CalledAlleles& call) {
  const auto of_allele = [&](const std::vector<double>& values) {
    if (values.size() != alts || !is_probability(values[request.allele - 1])) {
      refuse_field("AP1 or AP2 lacks a probability for each ALT allele");
    }
    return values[request.allele - 1];
  };
  if (call.ploidy == 0 && second.empty() && request.may_be_haploid) call = {1, 0, true};
  if (call.dosage_ploidy(request) == 1) return to_units(2 * of_allele(first));
  return second.empty() ? kNoDosage : to_units(of_allele(first) + of_allele(second));
}

DosageUnits ProbabilityReader::dosage(std::vector<double>& values, CalledAlleles& call) {
  unsigned ploidy = call.ploidy;
  const auto fits = [&](unsigned tried) {
    return order_.copies(tried, values.size()).size() == values.size();
  };
  if (ploidy == 0 || ploidy > GenotypeOrder::kMostPloidy || !fits(ploidy)) {
    for (ploidy = 1; !fits(ploidy); ++ploidy) {
      if (ploidy == GenotypeOrder::kMostPloidy) refuse_field("GP has the wrong number of values");
    }
    call = {ploidy, 0, true};
  }
  // Until VCF 4.3, GP was on the Phred scale, where even two values add up to 6 or more.
  double total = std::accumulate(values.begin(), values.end(), 0.0);
  if (total > 5) {
    for (double& value : values) value = std::pow(10, -value / 10);
    total = std::accumulate(values.begin(), values.end(), 0.0);
  } else if (!(total <= 1.1) || *std::min_element(values.begin(), values.end()) < -kRounding) {
    refuse_field("the values of GP are not probabilities");
  }
  if (total <= 0 || !std::isfinite(total)) return kNoDosage;
  const std::vector<std::uint8_t>& copies = order_.copies(ploidy, values.size());
  const double expected = std::inner_product(values.begin(), values.end(), copies.begin(), 0.0);
  return to_units(2 * expected / (total * ploidy));
}

}  // namespace pgsbayes
