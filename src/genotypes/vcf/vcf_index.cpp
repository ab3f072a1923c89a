#include "genotypes/vcf/vcf_index.h"

#include <algorithm>
#include <limits>
#include <map>

#include "genotypes/io/bytes.h"
#include "genotypes/io/lines.h"

namespace pgsbayes {
namespace {

using Names = std::map<std::int32_t, std::string>;

// Bins form a tree in which each has eight children, and the leaves span 2^leaf_shift bases.
struct BinTree {
  std::uint32_t leaf_shift = 14, depth = 5;

  static std::uint64_t first_at(std::uint32_t level) { return ((1ULL << (3 * level)) - 1) / 7; }
  // One more bin holds counts, not offsets.
  bool is_real(std::uint64_t bin) const { return bin < first_at(depth + 1); }
  bool holds_any(std::uint64_t bin, const WantedSites::Positions& positions) const {
    std::uint32_t level = 0;
    while (bin >= first_at(level + 1)) ++level;
    const std::uint32_t shift = leaf_shift + 3 * (depth - level);
    const auto first = static_cast<std::int64_t>((bin - first_at(level)) << shift);
    // Position 0, which stands for a telomere, falls in the first bin.
    return positions.any_within(first == 0 ? 0 : first + 1, first + (std::int64_t{1} << shift));
  }
};

Names read_names(ByteCursor& bytes) {
  bytes.take(24);  // how to find the columns
  Names names;
  for_each_piece(bytes.text(bytes.read<std::uint32_t>()), '\0', [&](std::string_view name) {
    if (!name.empty()) names.emplace(static_cast<std::int32_t>(names.size()), name);
  });
  return names;
}

class IndexQuery {
 public:
  IndexQuery(ByteCursor bytes, const VcfHeader& header, const WantedSites& wanted) : bytes_(bytes) {
    const std::string_view magic = bytes_.text(4);
    is_csi_ = magic == "CSI\1";
    if (!is_csi_ && magic != "TBI\1") throw Malformed("it is not a tabix or CSI index");
    Names names = header.contigs;
    if (is_csi_) read_csi_layout(header, names);
    const auto chromosomes = bytes_.read<std::int32_t>();
    if (!is_csi_) names = read_names(bytes_);
    for (std::int32_t k = 0; k < chromosomes; ++k) {
      const auto name = names.find(k);
      read_bins(wanted.on(name == names.end() ? "" : name->second));
      if (!is_csi_) bytes_.take(8 * std::uint64_t{bytes_.read<std::uint32_t>()});
    }
  }

  std::vector<BgzfRange> ranges;
  std::uint64_t end = 0;  // of the last record of all

 private:
  void read_csi_layout(const VcfHeader& header, Names& names) {
    tree_.leaf_shift = bytes_.read<std::uint32_t>();
    tree_.depth = bytes_.read<std::uint32_t>();
    if (tree_.leaf_shift > 30 || tree_.depth > 10) throw Malformed("its bins are too large");
    const auto size = bytes_.read<std::uint32_t>();
    ByteCursor extra(bytes_.take(size), size);
    if (!header.is_bcf) names = read_names(extra);
  }

  void read_bins(const WantedSites::Positions& positions) {
    for (auto bins = bytes_.read<std::uint32_t>(); bins > 0; --bins) {
      const auto bin = bytes_.read<std::uint32_t>();
      if (is_csi_) bytes_.take(8);
      const bool is_real = tree_.is_real(bin);
      const bool is_wanted = is_real && tree_.holds_any(bin, positions);
      for (auto chunks = bytes_.read<std::uint32_t>(); chunks > 0; --chunks) {
        const BgzfRange range{bytes_.read<std::uint64_t>(), bytes_.read<std::uint64_t>()};
        if (is_real) end = std::max(end, range.end);
        if (is_wanted) ranges.push_back(range);
      }
    }
  }

  ByteCursor bytes_;
  bool is_csi_ = false;
  BinTree tree_;
};

std::vector<BgzfRange> merged(const std::vector<BgzfRange>& ranges) {
  std::vector<BgzfRange> merged;
  for (const BgzfRange& range : ranges) {
    // Reading on to the end of a block is cheaper than decompressing it twice.
    if (!merged.empty() && range.begin >> 16 <= merged.back().end >> 16) {
      merged.back().end = std::max(merged.back().end, range.end);
    } else {
      merged.push_back(range);
    }
  }
  return merged;
}

// Each of the index's own ranges begins with a record, so pieces may part there.
std::vector<BgzfRange> piece_of(std::vector<BgzfRange> ranges, Piece piece) {
  std::sort(ranges.begin(), ranges.end(), [](auto a, auto b) { return a.begin < b.begin; });
  const auto start = [&](std::size_t index) {
    const std::size_t first = ranges.size() * index / piece.count;
    return first < ranges.size() ? ranges[first].begin : std::numeric_limits<std::uint64_t>::max();
  };
  std::vector<BgzfRange> kept;
  for (const BgzfRange& range : merged(ranges)) {
    const BgzfRange common{std::max(range.begin, start(piece.index)),
                           std::min(range.end, start(piece.index + 1))};
    if (common.begin < common.end) kept.push_back(common);
  }
  return kept;
}

// Times tell nothing, since copying changes them. But a rewritten file ends at another offset.
void check_end(const std::string& path, std::uint64_t end, std::uint64_t header_bytes) {
  const std::uint64_t allowed = end == 0 ? header_bytes : 0;
  const auto rest = read_chunks(path, {{end, std::numeric_limits<std::uint64_t>::max()}});
  ChunkBuffer buffer;
  while (rest->append(buffer, 1, {})) {
    if (buffer.text().size() > allowed) throw Malformed("the file goes on after it ends");
  }
}

}  // namespace

std::vector<BgzfRange> indexed_ranges(const std::string& path, const std::string& index,
                                      const VcfHeader& header, const WantedSites& wanted,
                                      Piece piece) {
  constexpr std::size_t kLargestIndex = std::size_t{1} << 28;
  ChunkBuffer buffer;
  for (const auto chunks = read_chunks(index); chunks->append(buffer, 1 << 20, {});) {
    if (buffer.text().size() > kLargestIndex) throw Malformed("it is too large");
  }
  IndexQuery query({buffer.text().data(), buffer.text().size()}, header, wanted);
  check_end(path, query.end, header.bytes);
  return piece_of(std::move(query.ranges), piece);
}

}  // namespace pgsbayes
