#pragma once

#include <cstddef>
#include <cstdint>

// GCC for Windows does not align the stack for spills of wide vectors (its bug 54412), so the
// vector paths are left out there.
#if defined(__x86_64__) && (defined(__clang__) || (defined(__GNUC__) && !defined(_WIN32)))
#define PGSBAYES_X86 1
#define PGSBAYES_AVX2 __attribute__((target("avx2,fma,popcnt,bmi,bmi2")))
#define PGSBAYES_AVX512                                                     \
  __attribute__((                                                           \
      target("avx2,fma,popcnt,bmi,bmi2,avx512f,avx512bw,avx512dq,avx512vl," \
             "avx512vpopcntdq,avx512vbmi,avx512vbmi2,avx512vnni")))
#else
#define PGSBAYES_AVX2
#define PGSBAYES_AVX512
#endif

// Marks a loop that is written once and compiled into each path's function.
#define PGSBAYES_INLINE inline __attribute__((always_inline))

namespace pgsbayes {

template <typename Number, std::size_t kLanes>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on an alias in a template.
  typedef Number Type __attribute__((vector_size(sizeof(Number) * kLanes)));
};

enum class Simd : std::uint8_t { kPortable, kAvx2, kAvx512 };

// The widest path that this processor runs and limit_simd() allows.
Simd simd();

// Lets tests and benchmarks force a narrower path.
void limit_simd(Simd widest);

}  // namespace pgsbayes
