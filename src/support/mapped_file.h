#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace pgsbayes {

// A part of an LD file, which must not be written through. It is mapped where the system can, so
// that only what is touched is read. It is as aligned as `offset`, up to a cache line.
std::shared_ptr<void> map_bytes(const std::string& path, std::uint64_t offset, std::size_t bytes);

// Writes into a file that exists. Threads may write different parts of it at once.
void write_bytes(const std::string& path, std::uint64_t offset, const void* data,
                 std::size_t bytes);

// Writers take turns at a file, and most of their time goes in finding it pages of memory. On
// Linux, this finds them beforehand, which threads can do side by side. The file must be long
// enough.
void claim_pages(const std::string& path, std::uint64_t offset, std::size_t bytes);

}  // namespace pgsbayes
