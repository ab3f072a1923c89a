#include "ld/on_demand.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

#include "ld/build.h"
#include "support/unset_array.h"

namespace pgsbayes {
namespace {

// Fresh memory costs more than filling it, so each band's buffer passes to the next.
class Buffers {
 public:
  struct Buffer {
    std::shared_ptr<std::int16_t> values;
    std::size_t size = 0;
  };

  // One set serves all the bands that are alive, and goes with the last.
  static std::shared_ptr<Buffers> shared() {
    static std::weak_ptr<Buffers> current;
    std::shared_ptr<Buffers> buffers = current.lock();
    if (!buffers) current = buffers = std::make_shared<Buffers>();
    return buffers;
  }

  // The largest need is unknown, and memory that is never touched costs nothing.
  Buffer take(std::size_t size) {
    if (Buffer spare = take_spare(); spare.values && spare.size >= size) return spare;
    return {unset_array<std::int16_t>(size + size / 4), size + size / 4};
  }

  Buffer take_spare() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (spare_.empty()) return {};
    Buffer last = std::move(spare_.back());
    spare_.pop_back();
    return last;
  }

  void give_back(const Buffer& buffer) {
    const std::lock_guard<std::mutex> lock(mutex_);
    spare_.push_back(buffer);
  }

 private:
  std::mutex mutex_;
  std::vector<Buffer> spare_;
};

struct Use {
  std::atomic<bool> loaded{false};
  std::mutex writing;
  bool written = false;
};

}  // namespace

StoredBand::Loader band_on_demand(Correlations::Restore restore, std::vector<double> map,
                                  std::string path) {
  return [restore = std::move(restore), map = std::move(map), path = std::move(path),
          use = std::make_shared<Use>(),
          buffers = Buffers::shared()](const BandShape& shape, std::size_t reach) -> LoadedBand {
    if (reach < kWholeBand || !use->loaded.exchange(true)) {
      const std::unique_ptr<const Correlations> ld = restore();
      const BandBuilder builder(*ld, map, 1, reach);
      const Buffers::Buffer buffer = buffers->take(builder.shape().offset.back());
      builder.fill(buffer.values.get(), {});
      return {
          {builder.shape(), buffer.values.get()},
          {buffer.values.get(), [buffers, buffer](const void*) { buffers->give_back(buffer); }}};
    }
    buffers->take_spare();  // and free it, as the mapped band takes its place
    const std::lock_guard<std::mutex> lock(use->writing);
    if (!use->written) BandBuilder(*restore(), map, 1).write(path, 0, {});
    use->written = true;
    return map_band(shape, path, 0);
  };
}

}  // namespace pgsbayes
