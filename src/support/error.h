#pragma once

#include <stdexcept>

// Rcpp gives an R condition the name of its C++ class, so this one sits outside the namespace.
class pgsbayes_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace pgsbayes {
using Error = ::pgsbayes_error;
}
