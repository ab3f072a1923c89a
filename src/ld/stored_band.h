#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "ld/band.h"
#include "support/mapped_file.h"

namespace pgsbayes {

// A band with whatever keeps its values readable.
class LoadedBand {
 public:
  LoadedBand(Band band, std::shared_ptr<const void> owner)
      : band_(std::move(band)), owner_(std::move(owner)) {}
  const Band& band() const { return band_; }

 private:
  Band band_;
  std::shared_ptr<const void> owner_;
};

constexpr std::size_t kWholeBand = UINT32_MAX;

// A band whose values lie in memory that someone else owns, or in a file, or are made on demand.
class StoredBand {
 public:
  using Loader = std::function<LoadedBand(const BandShape& shape, std::size_t reach)>;

  StoredBand(BandShape shape, Loader loader)
      : shape_(std::move(shape)), loader_(std::move(loader)) {}

  std::size_t size() const { return shape_.size(); }
  const BandShape& shape() const { return shape_; }

  // Safe on any thread. The result may lack the entries of variants over `reach` apart, which makes
  // it much cheaper where the values are made on demand.
  LoadedBand load(std::size_t reach = kWholeBand) const { return loader_(shape_, reach); }

 private:
  BandShape shape_;
  Loader loader_;
};

inline LoadedBand map_band(const BandShape& shape, const std::string& path, std::uint64_t offset) {
  const std::shared_ptr<void> values =
      map_bytes(path, offset, shape.offset.back() * sizeof(std::int16_t));
  return {{shape, static_cast<const std::int16_t*>(values.get())}, values};
}

}  // namespace pgsbayes
