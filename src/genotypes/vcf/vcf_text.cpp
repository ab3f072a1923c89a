#include <algorithm>
#include <array>
#include <cmath>

#include "genotypes/io/bytes.h"
#include "genotypes/io/lines.h"
#include "genotypes/vcf/vcf_record.h"
#include "support/cpu.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::uint64_t kEachByte = 0x0101010101010101, kTopBits = 0x80 * kEachByte;

// Every line ends in a line break, so each scan below stops within it.
bool ends_person(char c) { return static_cast<unsigned char>(c) <= '\r'; }
bool ends_field(char c) { return c == ':' || ends_person(c); }
bool is_separator(char c) { return c == '/' || c == '|'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr auto kEndsNumber = [] {
  std::array<bool, 256> ends{};
  for (const char c : {'\t', '\n', '\r', ':', ','}) ends[c] = true;
  return ends;
}();

// A bit for each of 64 characters, set where it is a tab.
std::uint64_t tabs_at(const char* at) {
  std::uint64_t tabs = 0;
#pragma GCC unroll 8
  for (std::size_t k = 0; k < 64; k += 8) {
    const std::uint64_t others = little_endian<std::uint64_t>(at + k) ^ ('\t' * kEachByte);
    const std::uint64_t tops = ~(((others & ~kTopBits) + ~kTopBits) | others) & kTopBits;
    tabs |= (tops * 0x0002040810204081 >> 56) << k;  // the product gathers the top bits
  }
  return tabs;
}

// Moves on by `count` fields of one person, or returns false if there are not that many.
PGSBAYES_INLINE bool skip_fields(const char*& at, std::size_t count) {
  for (; count > 0; --count, ++at) {
    while (!ends_field(*at)) ++at;
    if (*at != ':') return false;
  }
  return true;
}

// Reads a digit and up to six decimals, with no branch on their number. Any other notation gives
// kNoDosage, and does not move `at`.
PGSBAYES_INLINE DosageUnits read_short_decimal(const char*& at) {
  const std::uint64_t digits = little_endian<std::uint64_t>(at) ^ ('0' * kEachByte);
  const std::uint64_t has_point = at[1] == '.' ? 1 : 0, decimals = digits >> 16;
  const std::uint64_t others = (((decimals + 0x76 * kEachByte) | decimals) & kTopBits) | 1ULL << 55;
  const std::uint64_t places = has_point * (__builtin_ctzll(others) / 8);
  const char* const end = at + 1 + has_point + places;
  if ((digits & 0xFF) > 3 || !kEndsNumber[static_cast<unsigned char>(*end)]) return kNoDosage;
  at = end;
  // Eight digits, the first in the lowest byte, are summed in pairs, fours and eights.
  std::uint64_t sum = (digits & 0xFF) | (decimals & ((1ULL << (8 * places)) - 1)) << 8;
  sum = (sum * 10 + (sum >> 8)) & 0x00FF00FF00FF00FF;
  sum = (sum * 100 + (sum >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<DosageUnits>(sum * 10000 + (sum >> 32)) * 100;
}

// NaN for a missing value.
double read_number(const char*& at) {
  const DosageUnits units = read_short_decimal(at);
  if (units != kNoDosage) return units / double{kOneCopy};
  const char* const begin = at;
  while (!ends_field(*at) && *at != ',') ++at;
  const std::string_view text(begin, at - begin);
  if (text.empty() || text == "." || text == "NA" || text == "nan" || text == "NaN") {
    return kMissingDosage;
  }
  double value = 0;
  if (!parse_number(text, value)) refuse_field(excerpt(text) + " is not a number");
  return value;
}

// Reads a list such as 0.1,0.9, and returns whether all of it is known.
bool read_numbers(const char*& at, std::vector<double>& values) {
  values.clear();
  bool known = true;
  for (;; ++at) {
    values.push_back(read_number(at));
    known = known && !std::isnan(values.back());
    if (*at != ',') return known;
  }
}

// What each character of a one-digit call adds to a sum that gives the genotype.
class DigitCodes {
 public:
  static constexpr unsigned kDot = 3, kOther = 8;

  void set(std::size_t alts, std::uint32_t allele) {
    codes_.fill(kOther);
    codes_['.'] = kDot;
    for (std::size_t k = 0; k <= std::min<std::size_t>(alts, 9); ++k) {
      codes_['0' + k] = k == allele ? 1 : 0;
    }
  }
  // Copies from 0 to 2, then missing up to kOther, which marks anything but a call such as 0/1.
  unsigned pair_at(const char* at) const {
    const unsigned separator = is_separator(at[1]) ? 0 : kOther;
    return codes_[static_cast<unsigned char>(at[0])] + codes_[static_cast<unsigned char>(at[2])] +
           separator;
  }

 private:
  std::array<std::uint8_t, 256> codes_{};
};

class VcfParser final : public RecordParser {
 public:
  explicit VcfParser(const VcfHeader& header) : people_(header.people.size()) {}

  std::size_t record_bytes(std::string_view bytes) const override { return bytes.find('\n') + 1; }

  const VcfSite* read_site(std::string_view record) override {
    record = record.substr(0, record.find_last_not_of("\t\r\n") + 1);
    if (record.empty()) return nullptr;
    rest_ = record;
    site_.chr = next_column();
    const std::string_view pos = next_column();
    if (!parse_position(pos, site_.pos)) throw Malformed(excerpt(pos) + " is not a position");
    site_.id = next_column();
    site_.ref = next_column();
    site_.alts.clear();
    const std::string_view alts = next_column();
    if (alts != ".") for_each_piece(alts, ',', [&](auto alt) { site_.alts.push_back(alt); });
    next_column();
    const std::string_view filter = next_column();
    site_.failed_filter = filter != "PASS" && filter != ".";
    read_info(next_column());
    read_format(next_column());
    people_found_ = false;
    if (rest_.size() + 1 < 2 * people_) refuse_width("fewer");
    return &site_;
  }

  bool has(DosageField field) override { return position_of(field) != kNowhere; }

  void read_row(const RowRequest& request, DecodedRow& row) override {
    digits_.set(site_.alts.size(), request.allele);
    row.ploidy.assign(request.may_be_haploid ? people_ : 0, 2);
    row.is_packed = format_ == "GT" && read_even_calls(row.calls);
    if (row.is_packed) return;
    row.dosages.resize(people_);
    if (request.field == DosageField::kGT) {
      read_people(request, row, [](const char*&, CalledAlleles&) { return kNoDosage; });
    } else if (request.field == DosageField::kDS) {
      read_people(request, row, [&](const char*& at, CalledAlleles& call) {
        return read_dosage(at, call.dosage_ploidy(request), request.allele);
      });
    } else if (request.field == DosageField::kHDS) {
      read_people(request, row, [&](const char*& at, CalledAlleles& call) {
        return read_numbers(at, values_) ? sum_haplotypes(values_, site_.alts.size(), call)
                                         : kNoDosage;
      });
    } else if (request.field == DosageField::kAP) {
      read_people(request, row, [&](const char*& at, CalledAlleles& call) {
        return read_allele_probabilities(at, call, request);
      });
    } else {
      ProbabilityReader probabilities(site_.alts.size(), request.allele);
      read_people(request, row, [&](const char*& at, CalledAlleles& call) {
        return read_numbers(at, values_) ? probabilities.dosage(values_, call) : kNoDosage;
      });
    }
  }

  bool has(CountField field) override { return position_of(field) != kNowhere; }

  std::int64_t count(CountField field, std::size_t person) override {
    if (!has(field)) return kNoCount;
    find_people();
    const char* at = rest_.data() + starts_[person];
    std::int64_t digits = kNoCount;
    for (const bool found = skip_fields(at, position_of(field)); found && !ends_field(*at); ++at) {
      if (is_digit(*at)) digits = 10 * std::clamp<std::int64_t>(digits, 0, 1LL << 32) + (*at - '0');
    }
    return digits;
  }

 private:
  [[noreturn]] void refuse_width(const std::string& comparison) const {
    throw Malformed("it has " + comparison + " columns than the header");
  }

  std::string_view next_column() {
    const std::size_t end = rest_.find('\t');
    if (end == kNowhere) refuse_width("fewer");
    const std::string_view column = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return column;
  }

  void read_info(std::string_view info) {
    site_.provisional_ref = is_provisional(info);
    site_.end = -1;
    if (!site_.is_reference()) return;
    for_each_piece(info, ';', [&](std::string_view entry) {
      if (entry.substr(0, 4) == "END=" && !parse_position(entry.substr(4), site_.end)) {
        throw Malformed(excerpt(entry) + " is not a position");
      }
    });
  }

  // Most records have the FORMAT of the one before.
  void read_format(std::string_view format) {
    if (format == format_) return;
    format_ = format;
    const auto position = [&](std::string_view name) { return position_in(format, ':', name); };
    std::transform(kDosageFields.begin(), kDosageFields.end(), dosage_positions_.begin(), position);
    second_haplotype_position_ = position(kSecondHaplotypeField);
    std::transform(kCountFields.begin(), kCountFields.end(), count_positions_.begin(), position);
  }
  std::size_t position_of(DosageField field) const {
    return dosage_positions_[static_cast<int>(field)];
  }
  std::size_t position_of(CountField field) const {
    return count_positions_[static_cast<int>(field)];
  }

  // The usual line of calls, where each person takes four characters.
  bool read_even_calls(std::vector<std::uint8_t>& calls) const {
    if (rest_.size() + 1 != 4 * people_) return false;
    calls.resize(packed_bytes(people_));
    const char* const text = rest_.data();
    unsigned seen = 0;
    pack_calls(people_, calls.data(), [&](std::size_t i) {
      const unsigned code = digits_.pair_at(text + 4 * i);
      seen |= code | (ends_person(text[4 * i + 3]) ? 0 : DigitCodes::kOther);
      return call_of_copies(code & 7);
    });
    return seen < DigitCodes::kOther;
  }

  CalledAlleles read_call(const char* at, std::uint32_t allele) const {
    const unsigned code = digits_.pair_at(at);
    if (code >= DigitCodes::kOther || !ends_field(at[3])) return read_unusual_call(at, allele);

    return {2, code, code >= DigitCodes::kDot};
  }

  CalledAlleles read_unusual_call(const char* at, std::uint32_t allele) const {
    CalledAlleles call;
    if (is_separator(*at)) ++at;  // VCF 4.4 may phase the first allele
    for (;; ++at) {
      ++call.ploidy;
      if (*at == '.') {
        call.missing = true;
        ++at;
      } else {
        if (!is_digit(*at)) refuse_allele();
        std::size_t index = 0;
        for (; is_digit(*at) && index <= site_.alts.size(); ++at) index = 10 * index + (*at - '0');
        if (index > site_.alts.size()) refuse_allele();
        call.copies += index == allele ? 1 : 0;
      }
      if (!is_separator(*at)) break;
    }
    if (!ends_field(*at)) refuse_allele();

    return call;
  }

  DosageUnits read_dosage(const char*& at, unsigned ploidy, std::uint32_t allele) {
    if (site_.alts.size() == 1 && ploidy == 2) {
      const char* end = at;
      const DosageUnits units = read_short_decimal(end);
      if (units <= 2 * kOneCopy && *end != ',') return units;
    }
    if (!read_numbers(at, values_)) return kNoDosage;
    return select_dosage(values_, site_.alts.size(), allele, ploidy);
  }

  DosageUnits read_allele_probabilities(const char* at, CalledAlleles& call,
                                        const RowRequest& request) {
    const char* second = at;
    while (second[-1] != '\t') --second;
    if (!read_numbers(at, values_)) return kNoDosage;
    if (second_haplotype_position_ == kNowhere ||
        !skip_fields(second, second_haplotype_position_) || !read_numbers(second, second_values_)) {
      second_values_.clear();
    }
    return sum_allele_probabilities(values_, second_values_, site_.alts.size(), request, call);
  }

  // Finding all starts first lets the processor parse several people at once.
  void find_people() {
    if (people_found_) return;
    starts_.resize(people_ + 64);
    std::uint32_t* const starts = starts_.data();
    std::size_t found = 1;
    for (std::size_t first = 0; first < rest_.size() && found <= people_; first += 64) {
      std::uint64_t tabs = tabs_at(rest_.data() + first);
      if (rest_.size() - first < 64) tabs &= (std::uint64_t{1} << (rest_.size() - first)) - 1;
      for (; tabs != 0; tabs &= tabs - 1) starts[found++] = first + __builtin_ctzll(tabs) + 1;
    }
    if (found != people_) refuse_width(found > people_ ? "more" : "fewer");
    people_found_ = true;
  }

  template <typename ReadValue>
  void read_people(const RowRequest& request, DecodedRow& row, ReadValue read_value) {
    const std::size_t call_position = position_of(DosageField::kGT);
    const std::size_t value_position = position_of(request.field);
    const bool has_value = value_position != call_position;
    const bool is_plain = request.field == DosageField::kDS && site_.alts.size() == 1 &&
                          call_position == 0 && value_position == 1;
    find_people();
    DosageUnits* const dosages = row.dosages.data();
    for (std::size_t i = 0; i < people_; ++i) {
      if (is_plain) i = read_plain_dosages(i, dosages);
      if (i == people_) return;
      const char* at = rest_.data() + starts_[i];
      CalledAlleles call;
      if (const char* aside = at; call_position != kNowhere && skip_fields(aside, call_position)) {
        call = read_call(aside, request.allele);
      }
      DosageUnits units = kNoDosage;
      if (has_value && skip_fields(at, value_position)) units = read_value(at, call);
      dosages[i] = units == kNoDosage ? call.dosage() : units;
      if (request.may_be_haploid) row.ploidy[i] = call.ploidy;
    }
  }

  // Reads genotypes such as 0|1:0.98 from person `i` on, and returns the first who has another.
  std::size_t read_plain_dosages(std::size_t i, DosageUnits* dosages) const {
    const char* const text = rest_.data();
    const std::uint32_t* const starts = starts_.data();
    for (const std::size_t people = people_; i < people; ++i) {
      const char* at = text + starts[i] + 4;
      if (digits_.pair_at(at - 4) >= DigitCodes::kOther || at[-1] != ':') break;
      dosages[i] = read_short_decimal(at);
      if (dosages[i] > 2 * kOneCopy || *at == ',') break;
    }
    return i;
  }

  std::size_t people_;
  VcfSite site_;
  std::string format_ = "\t";  // as no record's is
  std::array<std::size_t, kDosageFields.size()> dosage_positions_{};
  std::array<std::size_t, kCountFields.size()> count_positions_{};
  std::size_t second_haplotype_position_ = kNowhere;
  std::string_view rest_;
  bool people_found_ = false;
  std::vector<std::uint32_t> starts_;  // of each person in rest_
  DigitCodes digits_;
  std::vector<double> values_, second_values_;
};

}  // namespace

std::unique_ptr<RecordParser> make_vcf_parser(const VcfHeader& header) {
  return std::make_unique<VcfParser>(header);
}

bool is_surely_whole(std::string_view line) {
  if (line.find_first_not_of("\t\r") == kNowhere || line.back() == '\r') return true;
  std::size_t column = 0;
  std::string_view format, last;
  for_each_piece(line, '\t',
                 [&](std::string_view text) { (column++ == 8 ? format : last) = text; });
  const auto fields = [](std::string_view text) {
    return std::count(text.begin(), text.end(), ':');
  };
  if (column < 10 || fields(last) != fields(format)) return false;
  const std::string_view name = format.substr(format.rfind(':') + 1);
  return name == "GT" ? last.size() >= 3
                      : name != "LEN" && name != kSecondHaplotypeField &&
                            std::find(kDosageFields.begin(), kDosageFields.end(), name) ==
                                kDosageFields.end();
}

}  // namespace pgsbayes
