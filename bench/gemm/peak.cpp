#include "peak.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <numeric>
#include <thread>
#include <vector>

namespace bench {
namespace {

// Twelve independent chains hide the latency of two pipes; NEON cores have up to four.
#define DEVMAT_CHAINS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)
constexpr int64_t kRounds = 200'000;

// Runs for about a millisecond, and returns the operations done.
double multiply_adds() {
  int64_t left = kRounds;
#if defined(__x86_64__)
#define DEVMAT_YMM(i) "vfmadd231ps %%ymm14, %%ymm15, %%ymm" #i "\n"
#define DEVMAT_ZMM(i) "vfmadd231ps %%zmm14, %%zmm15, %%zmm" #i "\n"
#define DEVMAT_CLOBBER(i) "xmm" #i,
#define DEVMAT_LOOP(body)                                                        \
  asm volatile("vzeroall\n1:\n" DEVMAT_CHAINS(body) "dec %0\njnz 1b\nvzeroupper" \
               : "+r"(left)                                                      \
               :                                                                 \
               : DEVMAT_CHAINS(DEVMAT_CLOBBER) "xmm12", "xmm13", "xmm14", "xmm15")
  if (__builtin_cpu_supports("avx512f")) {
    DEVMAT_LOOP(DEVMAT_ZMM);
    return kRounds * 12 * 32.0;
  }
  if (__builtin_cpu_supports("fma")) {
    DEVMAT_LOOP(DEVMAT_YMM);
    return kRounds * 12 * 16.0;
  }
#elif defined(__aarch64__)
#define DEVMAT_FMLA(i) "fmla v" #i ".4s, v30.4s, v30.4s\n"
#define DEVMAT_CLOBBER(i) "v" #i,
#define DEVMAT_ALL(X) DEVMAT_CHAINS(X) X(12) X(13) X(14) X(15) X(16) X(17) X(18) X(19)
  asm volatile("movi v30.4s, 0\n1:\n" DEVMAT_ALL(DEVMAT_FMLA) "subs %0, %0, 1\nbne 1b"
               : "+r"(left)
               :
               : DEVMAT_ALL(DEVMAT_CLOBBER) "v30", "cc");
  return kRounds * 20 * 8.0;
#endif
  return 0;
}

}  // namespace

double fma_peak(int32_t threads) {
  // Each thread's median, taken while all the others are running.
  std::vector<double> medians(threads);
  std::atomic<int32_t> measuring{threads};
  std::vector<std::thread> team;
  team.reserve(threads);
  for (double& median : medians) {
    team.emplace_back([&measuring, result = &median] {
      std::vector<double> rates(41);
      for (double& rate : rates) {
        const auto start = std::chrono::steady_clock::now();
        const double operations = multiply_adds();
        rate = operations / std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
      }
      std::sort(rates.begin(), rates.end());
      *result = rates[rates.size() / 2];
      for (--measuring; measuring > 0;) multiply_adds();
    });
  }
  for (std::thread& thread : team) thread.join();
  return std::accumulate(medians.begin(), medians.end(), 0.0);
}

}  // namespace bench
