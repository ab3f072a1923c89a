#include "genotypes/bgen/bgen.h"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include "genotypes/bgen/bgen_block.h"
#include "genotypes/io/bytes.h"
#include "genotypes/io/lines.h"
#include "genotypes/pack_steps.h"
#include "support/codecs.h"

namespace pgsbayes {
namespace {

// Where each site's probabilities lie, and how they are stored.
struct Blocks {
  struct Span {
    std::uint64_t offset, bytes;
  };
  explicit Blocks(const std::string& path) : file(path) {}
  FileVersion file;
  std::size_t people = 0;
  bool is_layout_1 = false;
  std::optional<Codec> codec;
  SiteIndex sites;
  std::vector<Span> spans;
};

class BgenReader final : public GenotypeReader {
 public:
  explicit BgenReader(const Blocks& blocks)
      : GenotypeReader(blocks.people),
        blocks_(blocks),
        file_(blocks.file),
        decompressor_(blocks.codec ? Decompressor::make(*blocks.codec) : nullptr) {}

  void read_calls(const std::uint32_t* variants, std::size_t count, std::uint8_t* calls) override {
    steps_.resize(people());
    for (std::size_t k = 0; k < count; ++k, calls += packed_bytes(people())) {
      const unsigned per_copy = read_steps(variants[k], steps_.data());
      per_copy > 0 ? pack_steps(steps_.data(), people(), per_copy, calls)
                   : GenotypeReader::read_calls(variants + k, 1, calls);
    }
  }

  void read_dosages(std::uint32_t variant, double* dosages) override {
    with_block(variant, [&](ByteCursor block, const SiteIndex::Place& place) {
      if (blocks_.is_layout_1) return read_layout_1(block, people(), dosages);
      const Layout2Block layout(block, people(), place);
      steps_.resize(people());
      const unsigned per_copy = layout.read_steps(steps_.data());
      per_copy > 0 ? unpack_steps(steps_.data(), people(), per_copy, dosages)
                   : layout.read_dosages(dosages);
    });
  }

  unsigned read_steps(std::uint32_t variant, Steps* steps) override {
    unsigned per_copy = 0;
    if (blocks_.is_layout_1) return per_copy;
    with_block(variant, [&](ByteCursor block, const SiteIndex::Place& place) {
      per_copy = Layout2Block(block, people(), place).read_steps(steps);
    });
    return per_copy;
  }

  bool read_ploidy(std::uint32_t variant, std::uint8_t* ploidy) override {
    if (blocks_.is_layout_1) return false;
    with_block(variant, [&](ByteCursor block, const SiteIndex::Place& place) {
      Layout2Block(block, people(), place).read_ploidy(ploidy);
    });
    return true;
  }

  // Shows that the header's number of people is real, before anything is sized by it.
  void check_people() {
    with_block(0, [&](ByteCursor block, const SiteIndex::Place&) { block.take(people()); });
  }

 private:
  template <typename Use>
  void with_block(std::uint32_t variant, Use use) {
    const SiteIndex::Place place = blocks_.sites[variant];
    try {
      if (std::exchange(site_, std::nullopt) != place.site)
        block_ = block_at(blocks_.spans[place.site]);
      site_ = place.site;
      use(block_, place);
    } catch (const Malformed& problem) {
      throw corrupt_file(blocks_.file.path(), "variant " + std::to_string(place.site + 1), problem);
    }
  }

  ByteCursor block_at(const Blocks::Span& span) {
    ByteCursor stored = file_.at(span.offset, span.bytes);
    if (!blocks_.codec) return stored;
    const std::uint64_t size =
        blocks_.is_layout_1 ? 6 * std::uint64_t{people()} : stored.read<std::uint32_t>();
    const std::size_t bytes = stored.left();
    if (size > largest_expansion(*blocks_.codec, bytes) || size > kLargestBlock) {
      throw Malformed("it claims an impossible size");
    }
    if (size > capacity_) {
      // Not zeroed, so that a false size touches no memory.
      expanded_.reset(new std::uint8_t[size]);
      capacity_ = size;
    }
    if (size == 0 || !decompressor_->expand(stored.take(bytes), bytes, expanded_.get(), size)) {
      throw Malformed("its probabilities cannot be decompressed");
    }
    return {expanded_.get(), static_cast<std::size_t>(size)};
  }

  static constexpr std::uint64_t kLargestBlock = std::uint64_t{1} << 30;
  const Blocks& blocks_;
  FileWindow file_;
  std::unique_ptr<Decompressor> decompressor_;
  std::unique_ptr<std::uint8_t[]> expanded_;
  std::uint64_t capacity_ = 0;
  std::optional<std::size_t> site_;  // whose block is at hand
  ByteCursor block_{nullptr, 0};
  std::vector<Steps> steps_;
};

// Oxford's format: names, then types, then a line for each person.
PersonTable read_sample_file(const std::string& path) {
  FieldReader lines(path);
  std::vector<std::string> names;
  const auto is_type = [](std::string_view field) { return field.size() == 1; };
  for (;;) {
    if (!lines.next() || lines.number() > kMostTitleLines) {
      throw Error("'" + path + "' is not a .sample file: its second line must start with 0.");
    }
    lines.split_as_header();
    const auto& fields = lines.fields();
    if (!names.empty() && fields[0] == "0" && std::all_of(fields.begin(), fields.end(), is_type))
      break;
    names.clear();
    for (const std::string_view name : fields) names.push_back(upper_case(name));
  }
  const bool has_family = names.size() > 1 && (names[1] == "ID_2" || names[1] == "IID");
  const std::size_t sex = std::find(names.begin(), names.end(), "SEX") - names.begin();
  PersonTable people;
  while (lines.next()) {
    lines.require(names.size());
    const auto& fields = lines.fields();
    people.push_back(has_family ? fields[0] : "", person_id(fields[has_family ? 1 : 0], lines),
                     sex < names.size() ? parse_sex(fields[sex]) : Sex::kUnknown);
  }
  return people;
}

void check_same_ids(const StringColumn& inside, const PersonTable& listed, const std::string& bgen,
                    const SampleFile& sample) {
  std::unordered_set<std::string_view> all_inside;
  for (std::size_t i = 0; i < inside.size(); ++i) {
    const std::string joined = std::string(listed.family[i]).append("_").append(listed.id[i]);
    if (inside[i] == listed.id[i] || inside[i] == listed.family[i] || inside[i] == joined) continue;
    if (all_inside.empty()) {
      for (std::size_t k = 0; k < inside.size(); ++k) all_inside.insert(inside[k]);
    }
    const bool moved = all_inside.count(listed.id[i]) + all_inside.count(joined) > 0;
    if (!moved && (sample.overrides || inside[i].substr(0, 10) == "(anonymous")) continue;
    throw Error("Person " + std::to_string(i + 1) + " is " + excerpt(inside[i]) + " in '" + bgen +
                "' but " + excerpt(listed.id[i]) + " in '" + sample.path + "'. " +
                (moved ? "The sample file is in another order."
                       : "To use its IDs all the same, name it in `sample_file`."));
  }
}

class BgenSource final : public GenotypeSource {
 public:
  BgenSource(const std::string& path, const SampleFile& sample, const Workers& workers)
      : blocks_(path) {
    FileCursor file(path);
    StringColumn ids;
    std::string place = "its header";
    try {
      const std::uint32_t sites = read_header(file, ids);
      if (sites == 0) throw Error("'" + path + "' holds no variants.");
      place.clear();
      for (std::uint32_t site = 0; site < sites; ++site) {
        read_site(file);
        if (site % 1024 == 0) workers.poll(static_cast<double>(site) / sites);
      }
      if (file.left() > 0) throw Malformed("the header counts fewer variants than the file holds");
    } catch (const Malformed& problem) {
      if (place.empty()) place = "variant " + std::to_string(blocks_.spans.size() + 1);
      throw corrupt_file(path, place, problem);
    }
    BgenReader(blocks_).check_people();
    name_people(ids, sample);
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<BgenReader>(blocks_);
  }
  bool has_dosages() const override { return true; }

 private:
  // Returns the number of sites, and leaves `file` at the first.
  std::uint32_t read_header(FileCursor& file, StringColumn& ids) {
    const std::uint64_t first_site = std::uint64_t{file.read<std::uint32_t>()} + 4;
    const auto header_bytes = file.read<std::uint32_t>(), sites = file.read<std::uint32_t>();
    blocks_.people = file.read<std::uint32_t>();
    const std::string_view magic = file.take(4).text(4);
    if (header_bytes < 20 || (magic != "bgen" && magic != std::string_view("\0\0\0\0", 4))) {
      throw Error("'" + blocks_.file.path() + "' is not a BGEN file: it lacks the magic number.");
    }
    file.skip(header_bytes - 20);
    const auto flags = file.read<std::uint32_t>();
    read_flags(flags);
    if (flags >> 31 != 0) {
      file.skip(4);
      if (file.read<std::uint32_t>() != blocks_.people) throw Malformed("it miscounts its IDs");
      while (ids.size() < blocks_.people) ids.push_back(file.counted_text<std::uint16_t>());
    }
    if (first_site < file.offset()) throw Malformed("it overlaps the first variant");
    file.skip(first_site - file.offset());
    return sites;
  }

  void read_flags(std::uint32_t flags) {
    const unsigned compression = flags & 3, layout = flags >> 2 & 15;
    if (layout < 1 || layout > 2 || compression == 3) {
      throw Error("'" + blocks_.file.path() + "' has an unsupported layout (" +
                  std::to_string(layout) + ") or compression (" + std::to_string(compression) +
                  "). BGEN 1.1 to 1.3 are read.");
    }
    blocks_.is_layout_1 = layout == 1;
    if (compression != 0) blocks_.codec = compression == 1 ? Codec::kZlib : Codec::kZstd;
  }

  // BGEN does not say which allele is the reference. Each one after the first gets a row.
  void read_site(FileCursor& file) {
    if (blocks_.is_layout_1 && file.read<std::uint32_t>() != blocks_.people) {
      throw Malformed("it has another number of people");
    }
    std::string id(file.counted_text<std::uint16_t>());
    const std::string_view rsid = file.counted_text<std::uint16_t>();
    if (!rsid.empty() && rsid != ".") id = rsid;
    const std::string chr(file.counted_text<std::uint16_t>());
    Variant variant;
    variant.id = id == "." ? std::string_view() : id;
    variant.chr = chr == "NA" ? std::string_view() : chr;
    variant.pos = std::max(file.read<std::int32_t>(), -1);
    const std::size_t alleles = blocks_.is_layout_1 ? 2 : file.read<std::uint16_t>();
    if (alleles < 2) throw Malformed("it has fewer than two alleles");
    const std::string first(known_allele(file.counted_text<std::uint32_t>()));
    variant.other = first;
    for (std::size_t k = 1; k < alleles; ++k) {
      variant.counted = known_allele(file.counted_text<std::uint32_t>());
      variants_.push_back(variant);
    }
    const bool has_length = blocks_.codec || !blocks_.is_layout_1;
    const std::uint64_t bytes =
        has_length ? file.read<std::uint32_t>() : 6 * std::uint64_t{blocks_.people};
    file.skip(bytes);
    blocks_.sites.push_back(alleles - 1);
    blocks_.spans.push_back({file.offset() - bytes, bytes});
  }

  void name_people(const StringColumn& ids, const SampleFile& sample) {
    if (sample.path.empty()) {
      for (std::size_t i = 0; i < blocks_.people; ++i) {
        people_.push_back("", ids.size() > 0 ? ids[i] : std::string_view(std::to_string(i + 1)),
                          Sex::kUnknown);
      }
      return;
    }
    people_ = read_sample_file(sample.path);
    if (people_.size() != blocks_.people) {
      throw Error("'" + sample.path + "' lists " + std::to_string(people_.size()) +
                  " people, but '" + blocks_.file.path() + "' holds " +
                  std::to_string(blocks_.people) + ".");
    }
    check_same_ids(ids, people_, blocks_.file.path(), sample);
    people_.qualify_repeated_ids();
  }

  Blocks blocks_;
};

}  // namespace

SourcePtr open_bgen(const std::string& path, const SampleFile& sample, const Workers& workers) {
  return std::make_shared<BgenSource>(path, sample, workers);
}

}  // namespace pgsbayes
