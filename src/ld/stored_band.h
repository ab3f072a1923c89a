#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "ld/band.h"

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

// A band whose values lie in memory that someone else owns, or in a file.
class StoredBand {
 public:
  StoredBand(BandShape shape, const std::int16_t* values);
  StoredBand(BandShape shape, std::string path, std::uint64_t offset);

  std::size_t size() const { return shape_.size(); }
  const BandShape& shape() const { return shape_; }

  // Safe on any thread. A file is mapped, so only the rows that are touched are read.
  LoadedBand load() const;

 private:
  BandShape shape_;
  const std::int16_t* values_ = nullptr;
  std::string path_;
  std::uint64_t offset_ = 0;
};

// Writes into a file that exists. Threads may write different parts of it at once.
void write_values(const std::string& path, std::uint64_t offset, const std::int16_t* values,
                  std::size_t count);

}  // namespace pgsbayes
