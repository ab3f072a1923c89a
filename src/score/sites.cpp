#include "score/sites.h"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "genotypes/position_key.h"
#include "match/join.h"

namespace pgsbayes {
namespace {

bool are_exclusive(GenotypeReader& reader, const std::vector<std::uint32_t>& rows) {
  std::vector<double> total(reader.people()), dosages(total.size());
  for (const std::uint32_t row : rows) {
    reader.read_dosages(row, dosages.data());
    std::transform(total.begin(), total.end(), dosages.begin(), total.begin(), std::plus<>());
  }
  return std::none_of(total.begin(), total.end(), [](double copies) { return copies > 2.5; });
}

}  // namespace

std::vector<SharedSite> shared_sites(const GenotypeSource& source,
                                     const std::vector<std::uint32_t>& variants,
                                     const Workers& workers) {
  const VariantTable& table = source.variants();
  const auto key = [&](std::size_t row) {
    return table.pos(row) <= 0 ? kNoKey : position_key(table.chr_index(row), table.pos(row));
  };
  std::map<std::size_t, std::vector<std::uint32_t>> found;
  join(
      variants.size(), [&](std::size_t k) { return key(variants[k]); }, table.size(), key,
      [&](std::size_t k, std::size_t row) {
        if (row == variants[k]) return;
        const Variant own = table[variants[k]], next = table[row];
        if (own.other.empty() || own.other != next.other || next.counted.empty()) return;
        std::vector<std::uint32_t>& rows = found.try_emplace(k, 1, variants[k]).first->second;
        const auto repeats = [&](std::uint32_t kept) {
          return table[kept].counted == next.counted;
        };
        if (std::none_of(rows.begin(), rows.end(), repeats)) rows.push_back(row);
      });

  std::vector<SharedSite> sites;
  for (auto& [k, rows] : found) {
    if (rows.size() > 1) sites.push_back({k, std::move(rows)});
  }
  std::vector<std::unique_ptr<GenotypeReader>> readers(workers.threads);
  parallel_for(sites.size(), workers, [&](std::size_t k, std::size_t worker) {
    if (!readers[worker]) readers[worker] = source.reader();
    if (!are_exclusive(*readers[worker], sites[k].rows)) sites[k].rows.clear();
  });
  return sites;
}

}  // namespace pgsbayes
