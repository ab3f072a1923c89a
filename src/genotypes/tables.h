#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace pgsbayes {

// Many short strings in one buffer. R strings are made only for the rows that a caller asks for.
class StringColumn {
 public:
  void push_back(std::string_view text) {
    text.size() == 1 ? text_.push_back(text[0]) : void(text_.append(text));
    ends_.push_back(text_.size());
  }
  std::string_view operator[](std::size_t row) const {
    const std::size_t begin = row == 0 ? 0 : ends_[row - 1];
    return {text_.data() + begin, ends_[row] - begin};
  }
  std::size_t size() const { return ends_.size(); }
  bool is_blank() const { return text_.empty(); }
  void reserve_times(double factor);

 private:
  std::string text_;
  std::vector<std::size_t> ends_;
};

// One counted allele of one site. Unknown text is empty and an unknown position is negative.
struct Variant {
  std::string_view chr;
  std::int32_t pos = -1;
  std::string_view id;
  std::string_view counted;
  std::string_view other;
  double cm = 0;
  bool other_is_ref = false;  // whether the file vouches that `other` is the reference allele
};

// Files write 0 or a dot for an allele that nobody carries.
inline std::string_view known_allele(std::string_view allele) {
  return allele == "0" || allele == "." ? std::string_view() : allele;
}

class VariantTable {
 public:
  void push_back(const Variant& variant);
  Variant operator[](std::size_t row) const {
    return {chr_names_[chr_[row]],      pos_[row],         id_[row], counted_[row], other_[row],
            cm_.empty() ? 0 : cm_[row], other_is_ref_[row]};
  }
  std::size_t size() const { return pos_.size(); }
  // Chromosomes as the file spells them, in order of appearance.
  const std::vector<std::string>& chr_names() const { return chr_names_; }
  std::uint32_t chr_index(std::size_t row) const { return chr_[row]; }
  std::int32_t pos(std::size_t row) const { return pos_[row]; }
  std::string_view id(std::size_t row) const { return id_[row]; }
  std::string_view counted(std::size_t row) const { return counted_[row]; }
  std::string_view other(std::size_t row) const { return other_[row]; }
  // Makes room for `factor` times the present rows. Growing by copies costs more than parsing.
  void reserve_times(double factor);
  // Gives its index. A source that leaves out variants still names their chromosomes.
  std::uint32_t add_chromosome(std::string_view name);
  void vouch_for_ref(std::size_t row) { other_is_ref_[row] = true; }

 private:
  std::vector<std::string> chr_names_;
  std::unordered_map<std::string, std::uint32_t> chr_indexes_;
  std::vector<std::uint32_t> chr_;
  std::vector<std::int32_t> pos_;
  StringColumn id_, counted_, other_;
  std::vector<double> cm_;  // empty while all are 0
  std::vector<bool> other_is_ref_;
};

// A file has a record for each site, and its table a row for each ALT allele of each site.
class SiteIndex {
 public:
  struct Place {
    std::uint32_t site;
    std::uint32_t allele;  // REF is 0
    std::uint32_t alts;
  };
  void push_back(std::size_t alts);
  Place operator[](std::size_t row) const;
  std::size_t size() const { return sites_; }

 private:
  struct Multiallelic {
    std::uint32_t first_row, site, alts;
  };
  std::vector<Multiallelic> multiallelic_;
  std::size_t sites_ = 0, rows_ = 0;
};

enum class Sex : std::uint8_t { kUnknown, kMale, kFemale };

// PLINK's and Oxford's codes: 1, M or male, and 2, F or female.
Sex parse_sex(std::string_view code);

struct PersonTable {
  StringColumn family;  // empty text where the format has none
  StringColumn id;
  std::vector<Sex> sex;

  void push_back(std::string_view family_id, std::string_view person_id, Sex person_sex) {
    family.push_back(family_id);
    id.push_back(person_id);
    sex.push_back(person_sex);
  }
  std::size_t size() const { return id.size(); }
  // Where an ID recurs in another family, renames everyone to FID_IID, as PLINK's exports do.
  void qualify_repeated_ids();
};

}  // namespace pgsbayes
