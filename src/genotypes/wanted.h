#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace pgsbayes {

// The sites that a job could use, by position or by ID.
class WantedSites {
 public:
  // Ascending positions on one chromosome.
  class Positions {
   public:
    // `near` is the caller's own bookmark, which makes ascending questions quick. Any value will
    // do.
    bool any_within(std::int64_t first, std::int64_t last, std::size_t& near) const;
    bool any_within(std::int64_t first, std::int64_t last) const {
      std::size_t near = 0;
      return any_within(first, last, near);
    }

   private:
    friend WantedSites;
    std::vector<std::int32_t> sorted_;
  };

  // The text of `ids` must outlive this.
  WantedSites(const std::vector<std::string_view>& chr, const std::vector<std::int32_t>& pos,
              const std::vector<std::string_view>& ids);

  const Positions& on(std::string_view chr) const;
  // The cell may hold several.
  bool has_id(std::string_view cell) const;

 private:
  std::map<std::string, Positions> positions_;
  Positions none_;
  std::unordered_set<std::string_view> ids_;
};

}  // namespace pgsbayes
