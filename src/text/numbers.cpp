#include "text/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string>

namespace pgsbayes {
namespace {

constexpr double kNotPlain = std::numeric_limits<double>::quiet_NaN();
constexpr std::array<double, 23> kExactPowers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// Appends the digits at `at` to `value`, which wraps after 19 of them, and counts them.
std::ptrdiff_t take_digits(const char*& at, const char* end, std::uint64_t& value) {
  const char* const first = at;
  for (; at < end && *at >= '0' && *at <= '9'; ++at) value = 10 * value + (*at - '0');
  return at - first;
}

bool take_minus(const char*& at, const char* end) {
  if (at == end) return false;
  const bool minus = *at == '-';
  at += static_cast<int>(minus) + static_cast<int>(*at == '+');
  return minus;
}

double parse_long_number(std::string_view text, char decimal) {
  std::string copy;
  if (decimal != '.') {
    copy = text;
    std::replace(copy.begin(), copy.end(), decimal, '.');
    text = copy;
  }
  double value = 0;
#ifdef __cpp_lib_to_chars
  std::from_chars(text.data(), text.data() + text.size(), value);
#else
  value = std::strtod(std::string(text).c_str(), nullptr);
#endif
  return value >= 1e-300 && value <= 1e300 ? value : kNotPlain;
}

}  // namespace

double parse_plain_number(std::string_view text, char decimal) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const double sign = 1 - 2 * static_cast<int>(take_minus(at, end));
  const std::string_view magnitude(at, end - at);
  std::uint64_t mantissa = 0, exponent = 0;
  std::ptrdiff_t digits = take_digits(at, end, mantissa), power = 0;
  if (at < end && *at == decimal) {
    power = -take_digits(++at, end, mantissa);
    digits -= power;
  }
  if (at < end && (*at == 'e' || *at == 'E')) {
    const bool minus = take_minus(++at, end);
    const std::ptrdiff_t length = take_digits(at, end, exponent);
    if (length == 0 || length > 4) return kNotPlain;
    power += (minus ? -1 : 1) * static_cast<std::ptrdiff_t>(exponent);
  }
  if (at != end || digits == 0) return kNotPlain;
  if (digits > 19 || mantissa >> 53 != 0 || std::abs(power) > 22) {
    return sign * parse_long_number(magnitude, decimal);
  }
  // Both factors are exact, so the one rounding gives the nearest double.
  const double whole = sign * static_cast<double>(static_cast<std::int64_t>(mantissa));
  return power < 0 ? whole / kExactPowers[-power] : whole * kExactPowers[power];
}

void print_number(double value, std::string& text) {
  std::array<char, 32> digits{};
  char* const first = digits.data();
  char* last = first + digits.size();
  if (std::abs(value) < 1e15 && value == static_cast<double>(static_cast<std::int64_t>(value))) {
    last = std::to_chars(first, last, static_cast<std::int64_t>(value)).ptr;
  } else {
#ifdef __cpp_lib_to_chars
    last = std::to_chars(first, last, value, std::chars_format::general, 15).ptr;
#else
    last = first + std::snprintf(first, digits.size(), "%.15g", value);
#endif
  }
  text.append(first, last - first);
}

}  // namespace pgsbayes
