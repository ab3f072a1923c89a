#include "genotypes/plink_tables.h"

#include <algorithm>
#include <cctype>
#include <string_view>

#include "genotypes/lines.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kAbsent = std::string_view::npos, kRowsToEstimate = 10000;

// The column names of a table, which are implied where it has no header line.
class Header {
 public:
  explicit Header(std::vector<std::string> names) : names_(std::move(names)) {}
  // Leaves `lines` on the first line of data. The last line that starts with # has the names.
  explicit Header(FieldReader& lines) {
    while (lines.next() && lines.fields()[0][0] == '#') {
      const auto& fields = lines.fields();
      names_.assign(fields.begin(), std::find(fields.begin(), fields.end(), "FORMAT"));
      names_[0].erase(0, 1);
    }
  }
  bool starts_with(std::string_view name) const { return !names_.empty() && names_[0] == name; }
  std::size_t find(std::string_view name) const {
    const auto found = std::find(names_.begin(), names_.end(), name);
    return found == names_.end() ? kAbsent : found - names_.begin();
  }
  std::size_t require(const std::string& name, const FieldReader& lines) const {
    if (find(name) == kAbsent) lines.fail("follows a header that has no " + name + " column");
    return find(name);
  }
  void check_width(const FieldReader& lines) const {
    if (lines.fields().size() >= names_.size()) return;
    lines.fail("has " + std::to_string(lines.fields().size()) + " of the " +
               std::to_string(names_.size()) + " columns that it needs");
  }

 private:
  std::vector<std::string> names_;
};

bool names_sex_column(std::string_view field) {
  std::string name;
  for (const unsigned char letter : field) {
    if (letter != '"') name.push_back(static_cast<char>(std::tolower(letter)));
  }
  return name == "sex" || name == "gender" || name == "v5" || name == "x5";
}

}  // namespace

PersonTable read_plink_people(const std::string& path) {
  FieldReader lines(path);
  Header header(lines);
  if (!header.starts_with("FID") && !header.starts_with("IID")) {
    header = Header({"FID", "IID", "PAT", "MAT", "SEX"});
    // R and spreadsheets save column names, which would otherwise pass for a person.
    const auto& first = lines.fields();
    if (first.size() >= 5 && names_sex_column(first[4])) lines.next();
  }
  const std::size_t family = header.find("FID"), id = header.require("IID", lines);
  const std::size_t sex = header.find("SEX");
  PersonTable people;
  for (const auto& fields = lines.fields(); !fields.empty(); lines.next()) {
    header.check_width(lines);
    people.push_back(family == kAbsent ? "" : fields[family], fields[id],
                     sex == kAbsent ? Sex::kUnknown : parse_sex(fields[sex]));
  }
  return people;
}

VariantTable read_plink_variants(const std::string& path, SiteIndex& sites, RefAlleles refs) {
  FieldReader lines(path);
  Header header(lines);
  const bool is_bim = !header.starts_with("CHROM");
  if (is_bim) {
    header = lines.fields().size() == 5 ? Header({"CHROM", "ID", "POS", "ALT", "REF"})
                                        : Header({"CHROM", "ID", "CM", "POS", "ALT", "REF"});
  }
  const std::size_t pos = header.require("POS", lines), id = header.require("ID", lines);
  const std::size_t ref = header.require("REF", lines), alt = header.require("ALT", lines);
  const std::size_t cm = header.find("CM"), info = header.find("INFO");
  VariantTable variants;
  for (const auto& fields = lines.fields(); !fields.empty(); lines.next()) {
    header.check_width(lines);
    Variant variant;
    variant.chr = fields[0];
    variant.id = fields[id] == "." ? "" : fields[id];
    variant.other = known_allele(fields[ref]);
    if (fields[pos] != "NA" && !parse_position(fields[pos], variant.pos)) {
      lines.fail("has " + excerpt(fields[pos]) + " where a position should be");
    }
    if (cm != kAbsent && !parse_number(fields[cm], variant.cm)) variant.cm = 0;
    variant.other_is_ref = refs == RefAlleles::kAsDeclared && !is_bim &&
                           (info == kAbsent || position_in(fields[info], ';', "PR") == kAbsent);
    // A comma in a .bim is part of the allele's name.
    const std::size_t before = variants.size();
    for_each_piece(fields[alt], is_bim ? '\n' : ',', [&](std::string_view allele) {
      variant.counted = known_allele(allele);
      variants.push_back(variant);
    });
    sites.push_back(variants.size() - before);
    if (sites.size() == kRowsToEstimate) variants.reserve_times(1.5 / lines.progress());
  }
  return variants;
}

}  // namespace pgsbayes
