#include <Rcpp.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/input_stream.h"

// Writes about `bytes` of a file's text at a time, in whole lines, to the file `piece`, and calls
// `visit` with the number of lines before them. A table too large for memory is parsed so.
// [[Rcpp::export(rng = false)]]
void cpp_visit_pieces(const std::string& path, const std::string& piece, int bytes,
                      const Rcpp::Function& visit) {
  pgsbayes::InputStream input(path);
  const auto step = static_cast<std::size_t>(bytes);
  std::string held;
  double lines_before = 0;
  for (bool more = true; more;) {
    const std::size_t kept = held.size();
    held.resize(kept + step);
    held.resize(kept + input.read(&held[kept], step));
    more = held.size() == kept + step;
    const std::string_view lines(held.data(), more ? held.rfind('\n') + 1 : held.size());
    if (lines.empty()) continue;
    if (!(std::ofstream(piece, std::ios::binary) << lines << std::flush)) {
      throw pgsbayes::Error("There is no room to unpack '" + path +
                            "'. Start R with TMPDIR set to a larger disk.");
    }
    visit(lines_before);
    lines_before += static_cast<double>(std::count(lines.begin(), lines.end(), '\n'));
    held.erase(0, lines.size());
  }
}
