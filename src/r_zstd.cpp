#include <string>

#include "support/zstd_library.h"

// [[Rcpp::export(rng = false)]]
void cpp_locate_zstd(const std::string& path) { pgsbayes::locate_zstd(path); }
