#include "score/score.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pgsbayes {
namespace {

// Splits the variants into tasks of whole blocks. The split ignores the number of threads, because
// it fixes the order of the additions.
struct Schedule {
  std::size_t variants, block, task;

  Schedule(const GenotypeSource& source, std::size_t count, std::size_t columns)
      : variants(count),
        block(std::min(GenotypeBlock::capacity_for(source, columns),
                       std::max<std::size_t>(count, 1))),
        task(block *
             ceil_div(std::clamp<std::size_t>(count / 16, 128, source.has_dosages() ? 256 : 4096),
                      block)) {}

  std::size_t tasks() const { return ceil_div(variants, task); }

  template <typename Visit>
  void for_each_block(std::size_t index, const Visit& visit) const {
    const std::size_t end = std::min(variants, (index + 1) * task);
    for (std::size_t first = index * task; first < end; first += block) {
      visit(first, std::min(block, end - first));
    }
  }
};

bool by_variant(const Match& a, const Match& b) { return a.variant < b.variant; }

std::vector<Shape> shapes_of(const ScoreGroup& group) {
  std::vector<Shape> shapes;
  for (const WeightSet& set : group.sets) {
    const std::vector<Shape> own = set.shapes();
    shapes.insert(shapes.end(), own.begin(), own.end());
  }
  return shapes;
}

double choose_freq(const ScoreGroup& group, const Match& match, const DosageMoments& moments,
                   double min_called) {
  if (group.given_freq != nullptr && !std::isnan(group.given_freq[match.row])) {
    return group.given_freq[match.row];
  }
  if (moments.called >= min_called) {
    const double counted = moments.sum / (2 * moments.called);
    return match.swapped ? 1 - counted : counted;
  }
  return group.own_freq != nullptr ? group.own_freq[match.row]
                                   : std::numeric_limits<double>::quiet_NaN();
}

// One thread's part of the job.
class Scorer {
 public:
  Scorer(const GenotypeSource& source, std::vector<ScoreGroup>& groups, const ScoreOptions& options,
         std::size_t capacity)
      : source_(source),
        groups_(groups),
        options_(options),
        block_(source, capacity),
        parts_(groups.size()) {}

  void add_block(const std::uint32_t* variants, std::size_t count) {
    block_.read(variants, count);
    for (std::size_t g = 0; g < groups_.size(); ++g)
      add_group(groups_[g], parts_[g], variants, count);
  }

  void hand_over() {
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      if (parts_[g].touched) groups_[g].sums->absorb(*parts_[g].sums);
      parts_[g].touched = false;
    }
  }

 private:
  struct Part {
    std::unique_ptr<BlockSums> sums;
    std::size_t columns = 0;
    bool touched = false;
  };

  void add_group(ScoreGroup& group, Part& part, const std::uint32_t* variants, std::size_t count) {
    const auto begin = std::lower_bound(group.matches.begin(), group.matches.end(),
                                        Match{variants[0], 0, false}, by_variant);
    const auto end = std::upper_bound(begin, group.matches.end(),
                                      Match{variants[count - 1], 0, false}, by_variant);
    if (begin == end) return;
    if (!part.sums) {
      const std::vector<Shape> shapes = shapes_of(group);
      part = {BlockSums::make(source_, shapes), shapes.size()};
    }
    const auto size = static_cast<std::size_t>(end - begin);
    const std::size_t people = source_.people().size();
    values_.resize(size * (part.columns + 1));
    members_.clear();
    std::size_t k = 0;
    for (auto match = begin; match != end; ++match) {
      while (variants[k] != match->variant) ++k;
      const DosageMoments& moments = block_.moments(k);
      const RowContext context{match->row, choose_freq(group, *match, moments, options_.min_called),
                               match->swapped, options_.center,
                               moments.called < static_cast<double>(people)};
      group.freq[match->row] = context.freq;
      group.variance[match->row] = dosage_variance(moments, people);
      CallValues* out = values_.data() + members_.size();
      for (const WeightSet& set : group.sets) out = write_values(set, context, out, size);
      members_.push_back(k);
    }
    part.sums->add(block_, members_, values_.data());
    part.touched = true;
  }

  const GenotypeSource& source_;
  std::vector<ScoreGroup>& groups_;
  ScoreOptions options_;
  GenotypeBlock block_;
  std::vector<Part> parts_;
  std::vector<std::size_t> members_;
  std::vector<CallValues> values_;
};

std::vector<std::uint32_t> matched_variants(const std::vector<ScoreGroup>& groups,
                                            std::size_t total) {
  std::vector<bool> matched(total);
  for (const ScoreGroup& group : groups) {
    for (const Match& match : group.matches) matched[match.variant] = true;
  }
  std::vector<std::uint32_t> variants;
  for (std::uint32_t variant = 0; variant < total; ++variant) {
    if (matched[variant]) variants.push_back(variant);
  }
  return variants;
}

}  // namespace

void sum_scores(const GenotypeSource& source, std::vector<ScoreGroup>& groups,
                const ScoreOptions& options, const Workers& workers) {
  std::size_t columns = 0;
  for (ScoreGroup& group : groups) {
    if (!std::is_sorted(group.matches.begin(), group.matches.end(), by_variant)) {
      std::stable_sort(group.matches.begin(), group.matches.end(), by_variant);
    }
    const std::vector<Shape> shapes = shapes_of(group);
    columns += shapes.size();
    group.sums = BlockSums::make(source, shapes);
  }
  const std::vector<std::uint32_t> variants = matched_variants(groups, source.variants().size());
  const Schedule schedule(source, variants.size(), columns);
  std::vector<std::unique_ptr<Scorer>> scorers(workers.threads);
  parallel_ordered(
      schedule.tasks(), workers,
      [&](std::size_t task, std::size_t worker) {
        if (!scorers[worker])
          scorers[worker] = std::make_unique<Scorer>(source, groups, options, schedule.block);
        schedule.for_each_block(task, [&](std::size_t first, std::size_t count) {
          scorers[worker]->add_block(variants.data() + first, count);
        });
      },
      [&](std::size_t /*task*/, std::size_t worker) { scorers[worker]->hand_over(); });
}

std::vector<DosageMoments> read_moments(const GenotypeSource& source,
                                        const std::vector<std::uint32_t>& variants,
                                        const Workers& workers) {
  std::vector<DosageMoments> moments(variants.size());
  const Schedule schedule(source, variants.size(), 1);
  std::vector<std::unique_ptr<GenotypeBlock>> blocks(workers.threads);
  parallel_for(schedule.tasks(), workers, [&](std::size_t task, std::size_t worker) {
    if (!blocks[worker]) blocks[worker] = std::make_unique<GenotypeBlock>(source, schedule.block);
    schedule.for_each_block(task, [&](std::size_t first, std::size_t count) {
      blocks[worker]->read(variants.data() + first, count);
      for (std::size_t k = 0; k < count; ++k) moments[first + k] = blocks[worker]->moments(k);
    });
  });
  return moments;
}

double dosage_variance(const DosageMoments& moments, std::size_t people) {
  if (moments.called < 2) return 0;
  const double squares = moments.sum_squares - moments.sum * moments.sum / moments.called;
  return std::max(0.0, squares) / static_cast<double>(people - 1);
}

}  // namespace pgsbayes
