#include "genotypes/consumer/consumer.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "genotypes/chromosomes.h"
#include "genotypes/decoded.h"
#include "genotypes/io/lines.h"
#include "support/error.h"

namespace pgsbayes {
namespace {

struct Probe {
  std::string_view id, chr;
  std::int32_t pos = -1;
  std::string letters;  // in order, and none for a no-call
};

// MyHeritage doubles its quotes at times.
std::string_view unquoted(std::string_view field) {
  field.remove_prefix(std::min(field.find_first_not_of('"'), field.size()));
  return field.substr(0, field.find_last_not_of('"') + 1);
}

bool is_rsid(std::string_view id) {
  return id.size() > 2 && starts_with(id, "rs") && id[2] >= '0' && id[2] <= '9';
}

std::optional<Probe> parse_probe(const std::vector<std::string_view>& fields) {
  Probe probe{unquoted(fields[0]), unquoted(fields[1]), -1, {}};
  const std::string_view pos = unquoted(fields[2]);
  if (pos != "--" && !parse_position(pos, probe.pos)) return std::nullopt;
  for (std::size_t k = 3; k < fields.size(); ++k) {
    if (fields[k] == "NA") continue;
    for (const char letter : upper_case(unquoted(fields[k]))) {
      if (std::string_view("-0N?_.").find(letter) != std::string_view::npos) continue;
      if (std::string_view("ACGTID").find(letter) == std::string_view::npos) return std::nullopt;
      probe.letters.push_back(letter);
    }
  }
  const bool is_label = probe.letters.empty() && probe.id.size() > 1 &&
                        probe.id.find_first_of("0123456789") == std::string_view::npos;
  if (probe.letters.size() > 2 || is_label) return std::nullopt;
  std::sort(probe.letters.begin(), probe.letters.end());
  return probe;
}

// Leaves `lines` on the first probe and gives its number of columns, or else 0. Other tables begin
// with five such columns too, so those need AncestryDNA's header.
std::size_t find_first_probe(FieldReader& lines) {
  std::size_t width = 4;
  for (std::uint64_t others = 0; others < kMostTitleLines && lines.next();) {
    const bool is_comment = starts_with(unquoted(lines.fields()[0]), "#");
    if (!is_comment && lines.fit(width) &&
        (is_rsid(unquoted(lines.fields()[0])) || parse_probe(lines.fields())))
      return width;
    others += is_comment ? 0 : 1;
    lines.split_as_header();
    if (upper_case(lines.fields().back()) == "ALLELE2") width = 5;
  }
  return 0;
}

// The files do not say, and most write a male's X and Y as homozygous.
class SexTally {
 public:
  void add(std::string_view chr, const std::string& letters) {
    if (chr == "Y") ++y_probes_;
    if (letters.empty()) return;
    if (chr == "Y") ++y_calls_;
    if (chr != "X") return;
    ++x_calls_;
    x_haploid_ += letters.size() == 1 ? 1 : 0;
    x_heterozygous_ += letters.front() != letters.back() ? 1 : 0;
  }

  // A few of a female's probes on Y get calls, and a male has two copies of the ends of X.
  Sex sex() const {
    if (2 * x_haploid_ > x_calls_) return Sex::kMale;
    if (y_probes_ > 0) return 2 * y_calls_ > y_probes_ ? Sex::kMale : Sex::kFemale;
    if (x_calls_ < 100) return Sex::kUnknown;
    return 20 * x_heterozygous_ < x_calls_ ? Sex::kMale : Sex::kFemale;
  }

 private:
  std::size_t x_calls_ = 0, x_haploid_ = 0, x_heterozygous_ = 0, y_probes_ = 0, y_calls_ = 0;
};

// AncestryDNA numbers X, Y, the ends of X and MT as PLINK does. Unplaced probes have none.
std::string consumer_chromosome(std::string_view chr) {
  if (chr == "--" || chromosome_name(chr).empty()) return "";
  return is_pseudoautosomal(chr) ? "XY" : chromosome_key(chr);
}

class ProbeTable {
 public:
  explicit ProbeTable(const WantedSites* wanted) : wanted_(wanted) {}

  void add(Probe probe) {
    if (spelling_ != probe.chr) move_to(probe.chr);
    if (probe.letters.size() == 1 && !may_be_haploid_) probe.letters.clear();
    sexes_.add(chr_, probe.letters);
    if (wanted_ != nullptr && !positions_->any_within(probe.pos, probe.pos) &&
        !wanted_->has_id(probe.id)) {
      return;
    }
    const std::string_view letters = probe.letters;
    const bool differ = !letters.empty() && letters.front() != letters.back();
    variants_.push_back({chr_, chr_.empty() ? -1 : probe.pos, probe.id,
                         differ ? letters.substr(1) : "", letters.substr(0, 1)});
    row_.calls[0] = letters.empty() ? kMissing : differ ? kOne : kZero;
    row_.ploidy.assign(may_be_haploid_ ? 1 : 0, letters.size() == 1 ? 1 : 2);
    rows_.push_back(encode_row(row_, 1, bytes_));
  }

  SourcePtr source(const std::string& person) && {
    PersonTable people;
    people.push_back("", person, sexes_.sex());
    const auto store = std::make_shared<ByteStore>("", std::numeric_limits<std::uint64_t>::max());
    store->append(bytes_);
    return decoded_source(store, std::move(rows_), std::move(variants_), std::move(people));
  }

 private:
  void move_to(std::string_view spelling) {
    spelling_ = spelling;
    chr_ = consumer_chromosome(spelling);
    may_be_haploid_ = may_be_haploid(chr_);
    variants_.add_chromosome(chr_);
    if (wanted_ != nullptr) positions_ = &wanted_->on(chr_);
  }

  const WantedSites* wanted_;
  const WantedSites::Positions* positions_ = nullptr;
  std::optional<std::string> spelling_;
  std::string chr_;
  bool may_be_haploid_ = false;
  SexTally sexes_;
  DecodedRow row_{true, {0}, {}, {}};
  VariantTable variants_;
  std::vector<StoredRow> rows_;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace

bool is_consumer_file(const std::string& path) {
  FieldReader lines(path);
  const std::size_t width = find_first_probe(lines);
  // A table of numbers would pass for no-calls.
  for (std::size_t row = 0; width > 0 && row < 1000 && lines.fit(width); ++row) {
    const std::optional<Probe> probe = parse_probe(lines.fields());
    if (!probe) return false;
    if (!probe->letters.empty() || is_rsid(probe->id)) return true;
    if (!lines.next()) return false;
  }
  return false;
}

SourcePtr open_consumer_file(const std::string& path, const std::string& person,
                             const WantedSites* wanted) {
  FieldReader lines(path);
  const std::size_t width = find_first_probe(lines);
  if (width == 0) throw Error("'" + path + "' holds no genotypes.");
  ProbeTable table(wanted);
  for (const auto& fields = lines.fields(); !fields.empty(); lines.next()) {
    if (starts_with(fields[0], "#")) continue;
    lines.require(width);
    if (std::optional<Probe> probe = parse_probe(fields)) {
      table.add(std::move(*probe));
    } else if (upper_case(unquoted(fields[0])) != "RSID") {  // FamilyTreeDNA repeats its header
      lines.fail("is not an ID, a chromosome, a position and a genotype");
    }
  }
  return std::move(table).source(person);
}

}  // namespace pgsbayes
