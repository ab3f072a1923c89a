#include "support/zstd_library.h"

#include <new>
#include <utility>

#include "support/error.h"

// A Windows DLL hides the libraries that it links, but every Rtools has libzstd.
#ifdef _WIN32
#include <zstd.h>
#define PGSBAYES_ADDRESS(name) reinterpret_cast<void*>(&(name))
#else
#include <dlfcn.h>
#define PGSBAYES_ADDRESS(name) address_of(#name)
#endif

namespace pgsbayes {
namespace {

std::string& library_path() {
  static std::string path = "libzstd.so.1";  // for a program that runs without R
  return path;
}

#ifndef _WIN32
// The library is never closed, so its functions outlive the R package that brought it.
void* address_of(const char* name) {
  void* library = dlopen(library_path().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = library != nullptr ? dlsym(library, name) : nullptr;
  if (address == nullptr) {
    throw Error("Cannot find " + std::string(name) + " in '" + library_path() +
                "'. Install the R package zstd again, from source.");
  }
  return address;
}
#endif

template <typename Function>
void point(Function*& function, void* address) {
  function = reinterpret_cast<Function*>(address);
}

ZstdLibrary load() {
  ZstdLibrary library{};
  point(library.create_context, PGSBAYES_ADDRESS(ZSTD_createDCtx));
  point(library.free_context, PGSBAYES_ADDRESS(ZSTD_freeDCtx));
  point(library.expand_block, PGSBAYES_ADDRESS(ZSTD_decompressDCtx));
  point(library.expand_stream, PGSBAYES_ADDRESS(ZSTD_decompressStream));
  point(library.is_error, PGSBAYES_ADDRESS(ZSTD_isError));
  point(library.error_name, PGSBAYES_ADDRESS(ZSTD_getErrorName));
  return library;
}

}  // namespace

void locate_zstd(std::string path) { library_path() = std::move(path); }

const ZstdLibrary& zstd() {
  static const ZstdLibrary library = load();
  return library;
}

ZstdContext::ZstdContext() : library_(zstd()), context_(library_.create_context()) {
  if (context_ == nullptr) throw std::bad_alloc();
}

ZstdContext::~ZstdContext() { library_.free_context(context_); }

}  // namespace pgsbayes
