#include "genotypes/views/joined.h"

#include <algorithm>
#include <utility>

namespace pgsbayes {
namespace {

bool keeps_order(const Part& part) {
  if (part.people.size() != part.source->people().size()) return false;
  for (std::size_t i = 0; i < part.people.size(); ++i) {
    if (part.people[i] != i) return false;
  }
  return true;
}

// A part's `people` is empty here when they need no rearranging.
struct Layout {
  std::vector<Part> parts;
  std::vector<std::size_t> starts{0};  // each part's first row, then the number of rows
};

class JoinedReader final : public GenotypeReader {
 public:
  JoinedReader(const Layout& layout, std::size_t people)
      : GenotypeReader(people), layout_(layout) {}

  void read_calls(const std::uint32_t* variants, std::size_t count, std::uint8_t* calls) override {
    for (std::size_t done = 0; done < count; done += rows_.size()) {
      move_to(variants[done]);
      rows_.clear();
      for (std::size_t k = done; k < count && holds(variants[k]); ++k) {
        rows_.push_back(local_row(variants[k]));
      }
      read_rows(calls + done * packed_bytes(people()));
    }
  }

  void read_dosages(std::uint32_t variant, double* dosages) override {
    move_to(variant);
    if (order().empty()) return reader_->read_dosages(local_row(variant), dosages);
    all_dosages_.resize(reader_->people());
    reader_->read_dosages(local_row(variant), all_dosages_.data());
    gather(all_dosages_, dosages);
  }

  unsigned read_steps(std::uint32_t variant, Steps* steps) override {
    move_to(variant);
    if (order().empty()) return reader_->read_steps(local_row(variant), steps);
    all_steps_.resize(reader_->people());
    const unsigned per_copy = reader_->read_steps(local_row(variant), all_steps_.data());
    if (per_copy > 0) gather(all_steps_, steps);
    return per_copy;
  }

  bool read_sparse(std::uint32_t variant, std::size_t most, SparseCalls& calls) override {
    move_to(variant);
    return order().empty() && reader_->read_sparse(local_row(variant), most, calls);
  }

  bool read_ploidy(std::uint32_t variant, std::uint8_t* ploidy) override {
    move_to(variant);
    if (order().empty()) return reader_->read_ploidy(local_row(variant), ploidy);
    std::vector<std::uint8_t> all(reader_->people());
    if (!reader_->read_ploidy(local_row(variant), all.data())) return false;
    gather(all, ploidy);
    return true;
  }

 private:
  const std::vector<std::uint32_t>& order() const { return layout_.parts[part_].people; }
  bool holds(std::size_t variant) const {
    return layout_.starts[part_] <= variant && variant < layout_.starts[part_ + 1];
  }
  std::uint32_t local_row(std::size_t variant) const {
    return static_cast<std::uint32_t>(variant - layout_.starts[part_]);
  }

  template <typename Value>
  void gather(const std::vector<Value>& all, Value* chosen) const {
    for (const std::uint32_t person : order()) *chosen++ = all[person];
  }

  // Only one part is open at a time, because a cohort may come in thousands of files.
  void move_to(std::size_t variant) {
    if (reader_ && holds(variant)) return;
    const auto& starts = layout_.starts;
    part_ = std::upper_bound(starts.begin(), starts.end(), variant) - starts.begin() - 1;
    reader_ = layout_.parts[part_].source->reader();
  }

  void read_rows(std::uint8_t* calls) {
    if (order().empty()) return reader_->read_calls(rows_.data(), rows_.size(), calls);
    all_calls_.resize(packed_bytes(reader_->people()));
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      reader_->read_calls(&rows_[k], 1, all_calls_.data());
      pack_calls(people(), calls + k * packed_bytes(people()),
                 [from = all_calls_.data(), row = order().data()](std::size_t i) {
                   return call_at(from, row[i]);
                 });
    }
  }

  const Layout& layout_;
  std::size_t part_ = 0;
  std::unique_ptr<GenotypeReader> reader_;
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint8_t> all_calls_;
  std::vector<double> all_dosages_;
  std::vector<Steps> all_steps_;
};

class JoinedSource final : public GenotypeSource {
 public:
  explicit JoinedSource(std::vector<Part> parts) {
    const PersonTable& first = parts[0].source->people();
    for (const std::uint32_t i : parts[0].people) {
      people_.push_back(first.family[i], first.id[i], first.sex[i]);
    }
    for (Part& part : parts) {
      const VariantTable& variants = part.source->variants();
      for (const std::string& chr : variants.chr_names()) variants_.add_chromosome(chr);
      for (std::size_t row = 0; row < variants.size(); ++row) variants_.push_back(variants[row]);
      layout_.starts.push_back(variants_.size());
      for (std::size_t i = 0; i < people_.size(); ++i) {
        Sex& sex = people_.sex[i];
        if (sex == Sex::kUnknown) sex = part.source->people().sex[part.people[i]];
      }
      if (keeps_order(part)) part.people = std::vector<std::uint32_t>();
    }
    layout_.parts = std::move(parts);
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<JoinedReader>(layout_, people_.size());
  }
  bool has_dosages() const override {
    return std::any_of(layout_.parts.begin(), layout_.parts.end(),
                       [](const Part& part) { return part.source->has_dosages(); });
  }

 private:
  Layout layout_;
};

}  // namespace

SourcePtr join_sources(std::vector<Part> parts) {
  if (parts.size() == 1 && keeps_order(parts[0])) return parts[0].source;
  return std::make_shared<JoinedSource>(std::move(parts));
}

}  // namespace pgsbayes
