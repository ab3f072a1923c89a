#include "support/cpu.h"

#include <algorithm>
#include <atomic>

namespace pgsbayes {
namespace {

std::atomic<Simd> allowed{Simd::kAvx512};

Simd supported() {
#ifdef PGSBAYES_X86
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
      !__builtin_cpu_supports("fma"))
    return Simd::kPortable;
  const bool wide = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512vl") &&
                    __builtin_cpu_supports("avx512vpopcntdq") &&
                    __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2") &&
                    __builtin_cpu_supports("avx512vnni");
  return wide ? Simd::kAvx512 : Simd::kAvx2;
#else
  return Simd::kPortable;
#endif
}

}  // namespace

Simd simd() { return std::min(supported(), allowed.load()); }

void limit_simd(Simd widest) { allowed = widest; }

}  // namespace pgsbayes
