#include "ld/select.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace pgsbayes {
namespace {

std::vector<std::uint32_t> prune(const Panel& panel, std::size_t from, std::size_t to, float limit,
                                 const std::vector<bool>& favoured) {
  constexpr std::size_t kRecentTiles = 24;
  constexpr float kDuplicate = 0.98F;
  std::vector<std::uint32_t> variants;
  Panel kept = panel.emptied();
  std::array<float, kRecentTiles * kPanelLanes> r{};
  for (std::size_t j = from; j < to; ++j) {
    const std::size_t count = std::min(kept.tiles(), kRecentTiles);
    kept.correlate(panel, j, kept.tiles() - count, count, r.data());
    const float most = favoured[j] ? kDuplicate : limit;
    if (std::any_of(r.begin(), r.begin() + count * kPanelLanes,
                    [&](float x) { return x * x > most; }))
      continue;
    kept.push_back(panel, j);
    variants.push_back(static_cast<std::uint32_t>(j));
  }
  return variants;
}

// Keeps about `share` of the variants, by leaving out those in the strongest LD with one that is
// kept. A `favoured` variant goes only if it is nearly a duplicate.
std::vector<std::uint32_t> thin_variants(const Panel& panel, double share,
                                         const std::vector<bool>& favoured) {
  const std::size_t trial = std::min<std::size_t>(panel.size(), 10000),
                    from = (panel.size() - trial) / 2;
  float limit = 0;
  for (const float r2 : {0.98F, 0.95F, 0.9F, 0.8F, 0.7F}) {
    limit = r2;
    if (static_cast<double>(prune(panel, from, from + trial, limit, favoured).size()) <=
        share * static_cast<double>(trial))
      break;
  }
  return prune(panel, 0, panel.size(), limit, favoured);
}

// Leaves the panel with its variants `staying`, and gives the others the `reason`.
void keep_only(const std::vector<std::uint32_t>& staying, Outcome reason, Panel& panel,
               Selection& selection) {
  if (staying.size() == panel.size()) return;
  for (const std::uint32_t j : selection.kept) selection.outcomes[j] = reason;
  selection.kept = pick(selection.kept, staying);
  for (const std::uint32_t j : selection.kept) selection.outcomes[j] = Outcome::kKept;
  panel = panel.subset(staying);
}

}  // namespace

Selection select_variants(Panel& panel, const std::vector<DosageMoments>& moments,
                          const std::vector<bool>& favoured, double most_window,
                          const Workers& workers) {
  Selection selection{std::vector<Outcome>(panel.size(), Outcome::kKept),
                      std::vector<std::uint32_t>(panel.size()),
                      {}};
  std::iota(selection.kept.begin(), selection.kept.end(), 0);
  const auto keep_common = [&](double least_freq) {
    std::vector<std::uint32_t> common;
    for (std::uint32_t k = 0; k < panel.size(); ++k) {
      const std::uint32_t j = selection.kept[k];
      const double called = moments[j].called;
      const double copies = std::min(moments[j].sum, 2 * called - moments[j].sum);
      const bool measured =
          copies > 3.5 && 2 * called >= static_cast<double>(panel.people()) && panel.sd(k) > 0;
      if (measured && (copies >= 2 * called * least_freq || favoured[j])) common.push_back(k);
    }
    keep_only(common, Outcome::kRare, panel, selection);
  };
  keep_common(0);
  selection.windows = measure_windows(panel, workers);
  if (const double window = typical_window(selection.windows); window > most_window) {
    const double wanted = static_cast<double>(panel.size()) * most_window / window;
    keep_common(0.01);
    const double share = wanted / static_cast<double>(panel.size());
    keep_only(thin_variants(panel, share, pick(favoured, selection.kept)), Outcome::kThinned, panel,
              selection);
    selection.windows = measure_windows(panel, workers);
  }
  return selection;
}

}  // namespace pgsbayes
