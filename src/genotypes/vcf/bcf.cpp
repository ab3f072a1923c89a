#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "genotypes/io/bytes.h"
#include "genotypes/vcf/vcf_record.h"

namespace pgsbayes {
namespace {

enum Type : std::uint8_t { kNothing = 0, kInt8 = 1, kInt16 = 2, kInt32 = 3, kFloat = 5, kChar = 7 };

// In each integer type, the lowest value is missing and the next pads a short list.
constexpr std::int32_t kMissingInteger = std::numeric_limits<std::int32_t>::min();
constexpr std::int32_t kEndOfIntegers = kMissingInteger + 1;
constexpr std::uint32_t kEndOfFloats = 0x7F800002;

// A list of `size` values, or one such list for each person.
struct Values {
  Type type = kNothing;
  std::size_t size = 0;
  const std::uint8_t* bytes = nullptr;

  bool is_integer() const { return type >= kInt8 && type <= kInt32; }
  std::string_view text() const {
    const std::string_view all(reinterpret_cast<const char*>(bytes), type == kChar ? size : 0);
    return all.substr(0, all.find('\0'));
  }
  std::int32_t integer(std::size_t k) const {
    if (type == kInt32) return little_endian<std::int32_t>(bytes + 4 * k);
    const std::int32_t lowest = type == kInt8 ? -128 : -32768;
    const std::int32_t value = type == kInt8 ? little_endian<std::int8_t>(bytes + k)
                                             : little_endian<std::int16_t>(bytes + 2 * k);
    return value <= lowest + 1 ? kMissingInteger + (value - lowest) : value;
  }
};

std::size_t width_of(unsigned type) {
  constexpr std::array<std::uint8_t, 16> kWidths{0, 1, 2, 4, 0, 4, 0, 1};
  if (kWidths[type] == 0 && type != kNothing) throw Malformed("a value has an unknown type");
  return kWidths[type];
}

std::int32_t read_integer(ByteCursor& bytes) {
  const auto descriptor = bytes.read<std::uint8_t>();
  Values value{static_cast<Type>(descriptor & 15), 1};
  if (!value.is_integer() || descriptor >> 4 != 1) throw Malformed("an integer is missing");
  value.bytes = bytes.take(width_of(value.type));
  return value.integer(0);
}

Values read_values(ByteCursor& bytes, std::size_t lists = 1) {
  const auto descriptor = bytes.read<std::uint8_t>();
  const std::int32_t size = descriptor >> 4 == 15 ? read_integer(bytes) : descriptor >> 4;
  if (size < 0) throw Malformed("a list has a negative length");
  const auto type = static_cast<Type>(descriptor & 15);
  return {type, type == kNothing ? 0 : static_cast<std::size_t>(size),
          bytes.take(std::uint64_t{width_of(type)} * size * lists)};
}

// A float that was read from four decimals stands for them, as in the VCF that it came from.
double as_decimal(float value) {
  constexpr double kRoundsToWhole = 0x1.8p52;
  const double decimal = ((value * 1e4 + kRoundsToWhole) - kRoundsToWhole) / 1e4;
  return static_cast<float>(decimal) == value ? decimal : value;
}

// Reads one person's list, and returns whether all of it is known.
bool read_numbers(const Values& field, std::size_t person, std::vector<double>& numbers) {
  numbers.clear();
  for (std::size_t k = person * field.size; k < (person + 1) * field.size; ++k) {
    if (field.type == kFloat) {
      if (little_endian<std::uint32_t>(field.bytes + 4 * k) == kEndOfFloats) break;
      numbers.push_back(as_decimal(little_endian<float>(field.bytes + 4 * k)));
      if (std::isnan(numbers.back())) return false;
    } else {
      if (field.integer(k) == kEndOfIntegers) break;
      if (field.integer(k) == kMissingInteger) return false;
      numbers.push_back(field.integer(k));
    }
  }
  return !numbers.empty();
}

class BcfParser final : public RecordParser {
 public:
  explicit BcfParser(const VcfHeader& header)
      : header_(header),
        people_(header.people.size()),
        end_key_(header.key("END")),
        provisional_key_(header.key("PR")) {
    const auto key = [&](std::string_view name) { return header.key(name); };
    std::transform(
        kCountFields.begin(), kCountFields.end(),
        std::transform(kDosageFields.begin(), kDosageFields.end(), field_keys_.begin(), key), key);
    field_keys_.back() = key(kSecondHaplotypeField);
  }

  std::size_t record_bytes(std::string_view bytes) const override {
    if (bytes.size() < 8) return 0;
    const std::uint64_t length = std::uint64_t{8} + little_endian<std::uint32_t>(bytes.data()) +
                                 little_endian<std::uint32_t>(bytes.data() + 4);
    return length <= bytes.size() ? length : 0;
  }

  const VcfSite* read_site(std::string_view record) override {
    ByteCursor bytes(record.data(), record.size());
    const auto shared_bytes = bytes.read<std::uint32_t>();
    bytes.take(4);
    ByteCursor shared(bytes.take(shared_bytes), shared_bytes);
    read_place(shared);
    const std::size_t entries = shared.read<std::uint16_t>(),
                      alleles = shared.read<std::uint16_t>();
    const auto counts = shared.read<std::uint32_t>();
    if ((counts & 0xFFFFFF) != people_) throw Malformed("it has another number of people");
    site_.id = read_values(shared).text();
    if (alleles == 0) throw Malformed("it has no alleles");
    site_.ref = read_values(shared).text();
    site_.alts.clear();
    while (site_.alts.size() + 1 < alleles) site_.alts.push_back(read_values(shared).text());
    const Values filters = read_values(shared);
    site_.failed_filter = filters.is_integer() && filters.size > 0 && filters.integer(0) != 0;
    site_.provisional_ref = false;
    for (std::size_t k = 0; k < entries; ++k) read_info(shared);
    read_fields(bytes, counts >> 24);
    return &site_;
  }

  bool has(DosageField field) override { return values_of(field).size > 0; }

  void read_row(const RowRequest& request, DecodedRow& row) override {
    const Values& field = values_of(request.field);
    if (field.type == kChar ||
        (request.field == DosageField::kAP && fields_.back().type == kChar) ||
        values_of(DosageField::kGT).type > kInt32) {
      refuse_field("a genotype field has the wrong type");
    }
    row.ploidy.assign(request.may_be_haploid ? people_ : 0, 2);
    const bool diploid = read_diploid_calls(request.allele, row.calls);
    row.is_packed = diploid && request.field == DosageField::kGT;
    if (row.is_packed) return;
    row.dosages.resize(people_);
    // Most values of DS need no look at GT, once that is known to be diploid.
    const bool is_plain = request.field == DosageField::kDS && field.type == kFloat &&
                          field.size == 1 && site_.alts.size() == 1 &&
                          (diploid || (!has(DosageField::kGT) && !request.may_be_haploid));
    ProbabilityReader probabilities(site_.alts.size(), request.allele);
    for (std::size_t i = 0; i < people_; ++i) {
      const float value = is_plain ? little_endian<float>(field.bytes + 4 * i) : -1;
      row.dosages[i] = value >= 0 && value <= 2
                           ? static_cast<DosageUnits>(as_decimal(value) * kOneCopy + 0.25)
                           : read_person(request, i, probabilities, row);
    }
  }

  bool has(CountField field) override { return values_of(field).size > 0; }

  std::int64_t count(CountField field, std::size_t person) override {
    const Values& values = values_of(field);
    if (values.type == kChar || !read_numbers(values, person, numbers_)) return kNoCount;
    const double most = *std::max_element(numbers_.begin(), numbers_.end());
    return most < 0 ? kNoCount : static_cast<std::int64_t>(std::ceil(std::min(most, 0x1p32)));
  }

 private:
  const Values& values_of(DosageField field) const { return fields_[static_cast<int>(field)]; }
  const Values& values_of(CountField field) const {
    return fields_[kDosageFields.size() + static_cast<int>(field)];
  }

  void read_place(ByteCursor& shared) {
    const auto contig = header_.contigs.find(shared.read<std::int32_t>());
    if (contig == header_.contigs.end()) throw Malformed("its chromosome is not in the header");
    site_.chr = contig->second;
    const auto offset = shared.read<std::int32_t>();
    if (offset < -1 || offset == std::numeric_limits<std::int32_t>::max()) {
      throw Malformed("its position is out of range");
    }
    site_.pos = offset + 1;
    site_.end = -1;
    shared.take(8);  // its length and QUAL
  }

  void read_info(ByteCursor& shared) {
    const std::int32_t key = read_integer(shared);
    const Values values = read_values(shared);
    if (key == provisional_key_) site_.provisional_ref = true;
    if (key == end_key_ && values.is_integer() && values.size == 1) site_.end = values.integer(0);
  }

  void read_fields(ByteCursor& bytes, std::size_t count) {
    fields_.fill({});
    for (std::size_t k = 0; k < count; ++k) {
      const auto known = std::find(field_keys_.begin(), field_keys_.end(), read_integer(bytes));
      const Values values = read_values(bytes, people_);
      if (known != field_keys_.end()) fields_[known - field_keys_.begin()] = values;
    }
  }

  // A call's value is twice one more than its allele, plus 1 if phased. False unless all are pairs.
  bool read_diploid_calls(std::uint32_t allele, std::vector<std::uint8_t>& calls) const {
    const Values& field = values_of(DosageField::kGT);
    if (field.type != kInt8 || field.size != 2) return false;
    constexpr unsigned kUnknown = 3, kOther = 8;
    std::array<std::uint8_t, 256> codes{};
    codes.fill(kOther);
    codes[0] = codes[1] = kUnknown;
    for (std::size_t k = 0; k <= std::min<std::size_t>(site_.alts.size(), 62); ++k) {
      codes[2 * k + 2] = codes[2 * k + 3] = k == allele ? 1 : 0;
    }
    calls.resize(packed_bytes(people_));
    unsigned seen = 0;
    pack_calls(people_, calls.data(), [&, pairs = field.bytes](std::size_t i) {
      const unsigned code = codes[pairs[2 * i]] + codes[pairs[2 * i + 1]];
      seen |= code;
      return call_of_copies(code & 7);
    });
    return seen < kOther;
  }

  CalledAlleles read_call(std::size_t person, std::uint32_t allele) const {
    const Values& field = values_of(DosageField::kGT);
    CalledAlleles call;
    for (std::size_t k = person * field.size; k < (person + 1) * field.size; ++k, ++call.ploidy) {
      const std::int32_t value = field.integer(k);
      if (value == kEndOfIntegers) break;
      if (value == kMissingInteger || value == 0 || value == 1) {
        call.missing = true;
        continue;
      }
      if (value < 0 || static_cast<std::size_t>(value / 2 - 1) > site_.alts.size()) refuse_allele();
      call.copies += static_cast<std::uint32_t>(value / 2 - 1) == allele ? 1 : 0;
    }
    return call;
  }

  DosageUnits read_person(const RowRequest& request, std::size_t person,
                          ProbabilityReader& probabilities, DecodedRow& row) {
    CalledAlleles call = read_call(person, request.allele);
    DosageUnits units = kNoDosage;
    if (request.field != DosageField::kGT &&
        read_numbers(values_of(request.field), person, numbers_)) {
      if (request.field == DosageField::kDS) {
        units =
            select_dosage(numbers_, site_.alts.size(), request.allele, call.dosage_ploidy(request));
      } else if (request.field == DosageField::kHDS) {
        units = sum_haplotypes(numbers_, site_.alts.size(), call);
      } else if (request.field == DosageField::kAP) {
        if (!read_numbers(fields_.back(), person, second_numbers_)) second_numbers_.clear();
        units =
            sum_allele_probabilities(numbers_, second_numbers_, site_.alts.size(), request, call);
      } else {
        units = probabilities.dosage(numbers_, call);
      }
    }
    if (request.may_be_haploid) row.ploidy[person] = call.ploidy;
    return units == kNoDosage ? call.dosage() : units;
  }

  const VcfHeader& header_;
  std::size_t people_;
  std::int32_t end_key_, provisional_key_;
  // In the order of DosageField, then of CountField, and last AP2.
  static constexpr std::size_t kFields = kDosageFields.size() + kCountFields.size() + 1;
  std::array<std::int32_t, kFields> field_keys_{};
  std::array<Values, kFields> fields_;
  VcfSite site_;
  std::vector<double> numbers_, second_numbers_;
};

}  // namespace

std::unique_ptr<RecordParser> make_bcf_parser(const VcfHeader& header) {
  return std::make_unique<BcfParser>(header);
}

}  // namespace pgsbayes
