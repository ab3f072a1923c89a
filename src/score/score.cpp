#include "score/score.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace pgsbayes {
namespace {

// Splits the variants into tasks of whole blocks. The split ignores the number of threads, because
// it fixes the order of the additions.
struct Schedule {
  std::size_t variants, block, task;

  Schedule(const GenotypeSource& source, std::size_t count, std::size_t columns, std::size_t swept)
      : variants(count),
        block(
            std::min(GenotypeBlock::capacity_for(source, swept), std::max<std::size_t>(count, 1))),
        task(block *
             ceil_div(std::clamp<std::size_t>(count / 16, 128,
                                              source.has_dosages() && columns <= 4 ? 256 : 4096),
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

std::vector<Column> columns_of(const ScoreGroup& group) {
  std::vector<Column> columns;
  for (const WeightSet& set : group.sets) {
    const std::vector<Column> own = set.columns();
    columns.insert(columns.end(), own.begin(), own.end());
  }
  return columns;
}

double cohort_freq(const Match& match, const DosageMoments& moments) {
  if (moments.called == 0) return std::numeric_limits<double>::quiet_NaN();
  const double counted = moments.sum / (2 * moments.called);
  return match.swapped ? 1 - counted : counted;
}

double choose_freq(const ScoreGroup& group, const Match& match, const DosageMoments& moments,
                   double min_called) {
  const auto has = [&](const double* freq) {
    return freq != nullptr && !std::isnan(freq[match.row]);
  };
  if (has(group.given_freq)) return group.given_freq[match.row];
  if (moments.called >= min_called) return cohort_freq(match, moments);
  if (has(group.own_freq)) return group.own_freq[match.row];
  // The mean of a few calls fills a missing one without bias, but is no centre.
  return group.center ? std::numeric_limits<double>::quiet_NaN() : cohort_freq(match, moments);
}

// The group's matches among `count` ascending variants.
std::pair<const Match*, const Match*> matches_among(const ScoreGroup& group,
                                                    const std::uint32_t* variants,
                                                    std::size_t count) {
  const Match *all = group.matches.data(), *end = all + group.matches.size();
  const Match* begin = std::lower_bound(all, end, Match{variants[0], 0, false}, by_variant);
  return {begin, std::upper_bound(begin, end, Match{variants[count - 1], 0, false}, by_variant)};
}

// One thread's reader and scratch space.
class Adder {
 public:
  Adder(const GenotypeSource& source, double min_called)
      : reader_(source.reader()), min_called_(min_called) {}

  GenotypeReader& reader() { return *reader_; }

  // Adds some matches of `group` to `sums`. Their genotypes are in `block`, which holds `variants`.
  void add(ScoreGroup& group, const Match* begin, const Match* end, const GenotypeBlock& block,
           const std::uint32_t* variants, BlockSums& sums) {
    const auto size = static_cast<std::size_t>(end - begin);
    const std::size_t people = reader_->people();
    values_.resize(size * (group.columns.size() + 1));
    members_.clear();
    std::size_t k = 0;
    for (const Match* match = begin; match != end; ++match) {
      while (variants[k] != match->variant) ++k;
      const DosageMoments& moments = block.moments(k);
      const RowContext context{match->row, choose_freq(group, *match, moments, min_called_),
                               match->swapped, group.center,
                               moments.called < static_cast<double>(people)};
      group.freq[match->row] = context.freq;
      group.cohort_freq[match->row] = cohort_freq(*match, moments);
      group.called[match->row] = moments.called;
      group.variance[match->row] = dosage_variance(moments, people);
      CallValues* out = values_.data() + members_.size();
      for (const WeightSet& set : group.sets) out = write_values(set, context, out, size);
      members_.push_back(k);
    }
    sums.add(block, members_, values_.data());
  }

 private:
  std::unique_ptr<GenotypeReader> reader_;
  double min_called_;
  std::vector<std::size_t> members_;
  std::vector<CallValues> values_;
};

// What both ways of sharing out the work start from.
struct Job {
  const GenotypeSource& source;
  std::vector<ScoreGroup>& groups;
  double min_called;
  std::vector<std::uint32_t> variants;
};

// One thread's own sums of every group, over the variants of its current task.
class Scorer {
 public:
  Scorer(const Job& job, std::size_t capacity)
      : job_(job),
        adder_(job.source, job.min_called),
        block_(job.source, capacity),
        parts_(job.groups.size()) {}

  void add_block(const std::uint32_t* variants, std::size_t count) {
    block_.read(adder_.reader(), variants, count);
    for (std::size_t g = 0; g < parts_.size(); ++g) {
      ScoreGroup& group = job_.groups[g];
      const auto [begin, end] = matches_among(group, variants, count);
      if (begin == end) continue;
      if (!parts_[g].sums) parts_[g].sums = BlockSums::make(job_.source, group.columns);
      adder_.add(group, begin, end, block_, variants, *parts_[g].sums);
      parts_[g].touched = true;
    }
  }

  void finish() {
    for (Part& part : parts_) {
      if (part.touched) part.sums->finish();
    }
  }

  void hand_over() {
    for (std::size_t g = 0; g < parts_.size(); ++g) {
      if (std::exchange(parts_[g].touched, false)) job_.groups[g].sums->absorb(*parts_[g].sums);
    }
  }

 private:
  struct Part {
    std::unique_ptr<BlockSums> sums;
    bool touched = false;
  };

  const Job& job_;
  Adder adder_;
  GenotypeBlock block_;
  std::vector<Part> parts_;
};

void share_by_variant(const Job& job, const Schedule& schedule, const Workers& workers) {
  std::vector<std::unique_ptr<Scorer>> scorers(workers.threads);
  parallel_ordered(
      schedule.tasks(), workers,
      [&](std::size_t task, std::size_t worker) {
        if (!scorers[worker]) scorers[worker] = std::make_unique<Scorer>(job, schedule.block);
        schedule.for_each_block(task, [&](std::size_t first, std::size_t count) {
          scorers[worker]->add_block(job.variants.data() + first, count);
        });
        scorers[worker]->finish();
      },
      [&](std::size_t /*task*/, std::size_t worker) { scorers[worker]->hand_over(); });
}

std::vector<ScoreGroup*> heaviest_first(std::vector<ScoreGroup>& groups) {
  std::vector<ScoreGroup*> order(groups.size());
  std::iota(order.begin(), order.end(), groups.data());
  std::stable_sort(order.begin(), order.end(), [](const ScoreGroup* a, const ScoreGroup* b) {
    return a->matches.size() * a->columns.size() > b->matches.size() * b->columns.size();
  });
  return order;
}

// The threads fill one wide block together, and then each adds it to the totals of whole groups.
void share_by_group(const Job& job, const Workers& workers) {
  const std::size_t total = job.variants.size();
  const std::size_t width = std::min(total, GenotypeBlock::widest_for(job.source));
  const std::size_t slice = GenotypeBlock::capacity_for(job.source, 1);
  const std::vector<ScoreGroup*> order = heaviest_first(job.groups);
  GenotypeBlock block(job.source, width);
  std::vector<Adder> adders;
  while (adders.size() < workers.threads) adders.emplace_back(job.source, job.min_called);
  for (std::size_t first = 0; first < total; first += width) {
    const std::uint32_t* variants = job.variants.data() + first;
    const std::size_t count = std::min(width, total - first);
    const double done = static_cast<double>(first) / static_cast<double>(total);
    const Workers step{workers.threads, [&](double /*share*/) { workers.poll(done); }};
    parallel_for(ceil_div(count, slice), step, [&](std::size_t task, std::size_t worker) {
      const std::size_t at = task * slice;
      block.read(adders[worker].reader(), variants + at, std::min(slice, count - at), at);
    });
    parallel_for(order.size(), step, [&](std::size_t task, std::size_t worker) {
      ScoreGroup& group = *order[task];
      const auto most = static_cast<std::ptrdiff_t>(
          GenotypeBlock::capacity_for(job.source, group.columns.size()));
      for (auto [begin, end] = matches_among(group, variants, count); begin != end;) {
        const Match* stop = begin + std::min(most, end - begin);
        adders[worker].add(group, begin, stop, block, variants, *group.sums);
        begin = stop;
      }
      if (first + count == total) group.sums->finish();
    });
  }
}

// A group with few variants in a block pays a whole sweep over its sums for them. Sharing by group
// saves that, but leaves the heaviest group to one thread. A sample of blocks weighs the two.
bool has_many_thin_groups(const Job& job, const Schedule& schedule) {
  const std::size_t blocks = schedule.variants / schedule.block;
  std::size_t wasted = 0, heaviest = 0;
  for (std::size_t index = 0; index < blocks; index += ceil_div(blocks, 64)) {
    const std::uint32_t* variants = job.variants.data() + index * schedule.block;
    std::size_t most = 0;
    for (const ScoreGroup& group : job.groups) {
      const auto [begin, end] = matches_among(group, variants, schedule.block);
      const auto size = static_cast<std::size_t>(end - begin);
      if (size > 0 && 4 * size <= schedule.block)
        wasted += group.columns.size() * schedule.block / 4;
      most = std::max(most, group.columns.size() * size);
    }
    heaviest += most;
  }
  return wasted > heaviest;
}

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

void sum_scores(const GenotypeSource& source, std::vector<ScoreGroup>& groups, double min_called,
                const Workers& workers) {
  std::size_t columns = 0, swept = 0;
  for (ScoreGroup& group : groups) {
    if (!std::is_sorted(group.matches.begin(), group.matches.end(), by_variant)) {
      std::stable_sort(group.matches.begin(), group.matches.end(), by_variant);
    }
    group.columns = columns_of(group);
    columns += group.columns.size();
    swept += BlockSums::swept(source, group.columns);
    group.sums = BlockSums::make(source, group.columns);
  }
  const Job job{source, groups, min_called, matched_variants(groups, source.variants().size())};
  const Schedule schedule(source, job.variants.size(), columns, swept);
  if (has_many_thin_groups(job, schedule)) return share_by_group(job, workers);
  share_by_variant(job, schedule, workers);
}

std::vector<DosageMoments> read_moments(const GenotypeSource& source,
                                        const std::vector<std::uint32_t>& variants,
                                        const Workers& workers) {
  std::vector<DosageMoments> moments(variants.size());
  const Schedule schedule(source, variants.size(), 1, 1);
  std::vector<std::unique_ptr<GenotypeBlock>> blocks(workers.threads);
  std::vector<std::unique_ptr<GenotypeReader>> readers(workers.threads);
  parallel_for(schedule.tasks(), workers, [&](std::size_t task, std::size_t worker) {
    if (!blocks[worker]) {
      blocks[worker] = std::make_unique<GenotypeBlock>(source, schedule.block);
      readers[worker] = source.reader();
    }
    schedule.for_each_block(task, [&](std::size_t first, std::size_t count) {
      blocks[worker]->read(*readers[worker], variants.data() + first, count);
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
