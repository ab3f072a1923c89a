#include "genotypes/plink/plink_tables.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "genotypes/io/lines.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kAbsent = std::string_view::npos, kRowsToEstimate = 10000;

bool is_among(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), text) != words.end();
}

bool is_whole_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == kAbsent;
}

// The column names of a table, in capitals. They are implied where it has no header line.
class Header {
 public:
  explicit Header(std::vector<std::string> names) : names_(std::move(names)) {}

  // The names on the line that has `key` among them, or none. Leaves `lines` on the first row.
  Header(const std::string& path, std::string_view key, FieldReader& lines) {
    for (std::uint64_t others = 0; others < kMostTitleLines && lines.next();) {
      if (is_comment(lines, "##") || lines.fields()[0] == "#") continue;
      ++others;
      lines.split_as_header();
      for (std::string_view name : lines.fields()) {
        // read.table() makes X.CHROM of #CHROM.
        name.remove_prefix(starts_with(name, "#") ? 1 : starts_with(name, "X.") ? 2 : 0);
        names_.push_back(upper_case(name));
      }
      if (find(key) != kAbsent) break;
      names_.clear();
    }
    if (names_.empty()) lines = FieldReader(path);
    while (lines.next() && is_comment(lines, "#")) {
    }
  }

  std::size_t size() const { return names_.size(); }
  std::size_t find(std::string_view name) const {
    const auto found = std::find(names_.begin(), names_.end(), name);
    return found == names_.end() ? kAbsent : found - names_.begin();
  }
  std::size_t require(const std::string& name, const FieldReader& lines) const {
    if (find(name) == kAbsent) lines.fail("follows a header that has no " + name + " column");
    return find(name);
  }

 private:
  static bool is_comment(const FieldReader& lines, std::string_view mark) {
    return starts_with(lines.fields()[0], mark);
  }

  std::vector<std::string> names_;
};

// In a .fam with too many columns, whether the person's ID has moved to the father's place.
bool seems_shifted(const std::vector<std::string_view>& fields) {
  return !is_among(fields[2], {"0", "NA", ".", "-9"}) && parse_sex(fields[4]) == Sex::kUnknown;
}

// A .fam has no header. It may lack the phenotype, or have several.
PersonTable read_fam(FieldReader& lines) {
  PersonTable people;
  const auto& fields = lines.fields();
  const auto first_width = [&] {
    for (const std::size_t width : {6, 7, 5}) {
      if (lines.fit(width)) return width;
    }
    return std::max<std::size_t>(fields.size(), 5);
  };
  // R and spreadsheets save column names, which would otherwise pass for a person.
  const auto names_sex = [](auto name) {
    return is_among(upper_case(name), {"SEX", "GENDER", "V5", "X5"});
  };
  if (!fields.empty() && first_width() == fields.size() &&
      std::any_of(fields.begin() + 4, fields.end(), names_sex))
    lines.next();
  if (fields.empty()) return people;
  const std::size_t width = first_width();
  lines.require(width);
  const bool has_row_names = width == 7 && is_whole_number(fields[0]) && seems_shifted(fields);
  for (const std::size_t skip = has_row_names ? 1 : 0; !fields.empty(); lines.next()) {
    lines.require(width);
    if (has_row_names ? fields[2] == "0" : width > 6 && seems_shifted(fields)) lines.require(6);
    people.push_back(fields[skip], person_id(fields[skip + 1], lines), parse_sex(fields[skip + 4]));
  }
  return people;
}

double read_centimorgans(std::string_view field, const FieldReader& lines) {
  double cm = 0;
  if (field == "0" || parse_number(field, cm)) return cm;
  std::string with_point(field);
  std::replace(with_point.begin(), with_point.end(), ',', '.');
  if (parse_number(with_point, cm)) return cm;
  if (is_among(upper_case(field), {"", ".", "NA", "NAN", "-NAN"})) return 0;
  lines.fail("has " + excerpt(field) + " where a position in centimorgans should be");
}

}  // namespace

PersonTable read_plink_people(const std::string& path) {
  FieldReader lines(path);
  const Header header(path, "IID", lines);
  if (header.size() == 0) return read_fam(lines);
  const std::size_t family = header.find("FID"), id = header.find("IID"), sex = header.find("SEX");
  PersonTable people;
  for (const auto& fields = lines.fields(); !fields.empty(); lines.next()) {
    lines.require(header.size());
    people.push_back(family == kAbsent ? "" : fields[family], person_id(fields[id], lines),
                     sex == kAbsent ? Sex::kUnknown : parse_sex(fields[sex]));
  }
  return people;
}

namespace {

VariantTable read_variants(const std::string& path, SiteIndex& sites,
                           std::vector<bool>& provisional, bool trusts_heading) {
  FieldReader lines(path);
  Header header(path, "CHROM", lines);
  const bool is_bim = header.size() == 0;
  if (is_bim) {
    header = !lines.fields().empty() && !lines.fit(6) && lines.fit(5)
                 ? Header({"CHROM", "ID", "POS", "ALT", "REF"})
                 : Header({"CHROM", "ID", "CM", "POS", "ALT", "REF"});
  }
  const std::size_t chr = header.find("CHROM"),
                    width = std::min(header.size(), header.find("FORMAT"));
  const std::size_t pos = header.require("POS", lines), id = header.require("ID", lines);
  const std::size_t ref = header.require("REF", lines), alt = header.require("ALT", lines);
  const std::size_t cm = header.find("CM"), info = header.find("INFO");
  VariantTable variants;
  for (const auto& fields = lines.fields(); !fields.empty(); lines.next()) {
    // Further columns are harmless, unless they have pushed a position into an allele's place.
    const bool has_more = fields.size() > width && !is_whole_number(fields[alt]) &&
                          !is_whole_number(fields[ref]) &&
                          fields[chr].find_first_of(",;") == kAbsent &&
                          (is_bim || header.size() > width || info + 1 == width);
    if (!has_more) lines.require(width);
    Variant variant;
    variant.chr = fields[chr];
    variant.id = fields[id] == "." ? "" : fields[id];
    variant.other = known_allele(fields[ref]);
    if (fields[pos] != "NA" && !parse_position(fields[pos], variant.pos)) {
      lines.fail("has " + excerpt(fields[pos]) + " where a position should be");
    }
    if (cm != kAbsent) variant.cm = read_centimorgans(fields[cm], lines);
    provisional.push_back(info != kAbsent && is_provisional(fields[info]));
    variant.other_is_ref = trusts_heading && !is_bim && !provisional.back();
    const std::size_t before = variants.size();
    const auto add = [&](std::string_view allele) {
      variant.counted = known_allele(allele);
      variants.push_back(variant);
    };
    // A comma in a .bim is part of the allele's name.
    is_bim ? add(fields[alt]) : for_each_piece(fields[alt], ',', add);
    sites.push_back(variants.size() - before);
    if (sites.size() == kRowsToEstimate) variants.reserve_times(1.5 / lines.progress());
  }
  return variants;
}

}  // namespace

VariantTable read_plink_variants(const std::string& path, SiteIndex& sites,
                                 std::vector<bool>& provisional) {
  return read_variants(path, sites, provisional, false);
}

VariantTable read_plink_sites(const std::string& path) {
  SiteIndex sites;
  std::vector<bool> provisional;
  return read_variants(path, sites, provisional, true);
}

}  // namespace pgsbayes
