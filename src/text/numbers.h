#pragma once

#include <string>
#include <string_view>

namespace pgsbayes {

// The double nearest to a plain number such as -1.5e-3. NaN for any other text, and for a number
// beyond about 1e-300 or 1e300, of which a double may not hold every digit.
double parse_plain_number(std::string_view text, char decimal);

// Appends a number to 15 significant digits, as "%.15g" does.
void print_number(double value, std::string& text);

}  // namespace pgsbayes
