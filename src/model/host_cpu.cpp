// Asks the CPU itself, or on aarch64 the kernel. /proc/cpuinfo would describe the machine under an emulator.
#include <sys/auxv.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "wheelaudit/model/cpu.hpp"

namespace wheelaudit::inline model {

Cpu host_cpu() {
  using enum Extension;
  Extensions has;
  [[maybe_unused]] const auto add = [&](Extension extension, bool is_there) {
    if (is_there) has |= extension;
  };
#ifdef __x86_64__
// The builtin takes only a literal. It also asks whether the kernel saves the registers.
#define ADD(extension, name) add(extension, __builtin_cpu_supports(name))
  // clang-format off
  ADD(sse3, "sse3"); ADD(ssse3, "ssse3"); ADD(sse4_1, "sse4.1"); ADD(sse4_2, "sse4.2"); ADD(popcnt, "popcnt");
  ADD(aes, "aes"); ADD(pclmul, "pclmul"); ADD(avx, "avx"); ADD(f16c, "f16c");
  ADD(rdrand, "rdrnd"); ADD(avx2, "avx2"); ADD(fma, "fma"); ADD(bmi1, "bmi"); ADD(bmi2, "bmi2");
  ADD(lzcnt, "lzcnt"); ADD(movbe, "movbe"); ADD(adx, "adx"); ADD(rdseed, "rdseed"); ADD(sha, "sha");
  ADD(vaes, "vaes"); ADD(gfni, "gfni"); ADD(avx_vnni, "avxvnni"); ADD(sse4a, "sse4a"); ADD(fma4, "fma4");
  ADD(xop, "xop"); ADD(avx512, "x86-64-v4"); ADD(avx512_vnni, "avx512vnni"); ADD(avx512_ifma, "avx512ifma");
  ADD(avx512_vbmi, "avx512vbmi"); ADD(avx512_vbmi2, "avx512vbmi2"); ADD(avx512_bitalg, "avx512bitalg");
  ADD(avx512_vpopcntdq, "avx512vpopcntdq"); ADD(avx512_bf16, "avx512bf16"); ADD(avx512_fp16, "avx512fp16");
  ADD(amx, "amx-tile");
  // clang-format on
#undef ADD
  // Clang's builtin has no name for this one.
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  add(cx16, __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_CMPXCHG16B) != 0);
  return cpu_with("this CPU", "x86_64", has, __builtin_cpu_is("intel"));
#elif defined(__aarch64__)
  // The bits are those of the kernel's arch/arm64/include/uapi/asm/hwcap.h.
  for (const auto& [extension, bit] : {std::pair(crc32, 7),
                                       {lse, 8},
                                       {fp16, 10},
                                       {rdm, 12},
                                       {fcma, 14},
                                       {rcpc, 15},
                                       {dot_product, 20},
                                       {sve, 22},
                                       {rcpc2, 26},
                                       {pauth, 30}})
    add(extension, (getauxval(AT_HWCAP) >> bit & 1) != 0);
  for (const auto& [extension, bit] : {std::pair(i8mm, 13), {bf16, 14}})
    add(extension, (getauxval(AT_HWCAP2) >> bit & 1) != 0);
  return cpu_with("this CPU", "aarch64", has);
#else
  return {};
#endif
}

}  // namespace wheelaudit::inline model
