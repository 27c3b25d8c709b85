// Large square products in devmat and in OpenBLAS, as a Google Benchmark program. compare.py is the full comparison.
#include <benchmark/benchmark.h>

#include <thread>

#include "contender.hpp"

namespace {

void multiply(benchmark::State& state, const char* library, devmat_dtype dtype) try {
  const int64_t side = state.range(0);
  const bench::Contender contender = bench::make_contender(library, static_cast<int32_t>(state.range(1)));
  const bench::Problem problem({dtype, side, side, side, false, false});
  const auto call = contender.prepare(problem);
  call();
  problem.check(false);
  for ([[maybe_unused]] auto iteration : state) call();
  state.counters["flops"] = benchmark::Counter(problem.flops(), benchmark::Counter::kIsIterationInvariantRate);
  // OpenBLAS's threads spin for a while, which would slow whatever runs next.
  std::this_thread::sleep_for(std::chrono::milliseconds(150));
} catch (const std::exception& error) {
  state.SkipWithError(error.what());
}

void sizes_and_threads(benchmark::internal::Benchmark* family) {
  int64_t all = 1;
  devmat_device_get_int(devmat_cpu(), "threads", &all);
  family->ArgNames({"side", "threads"})
      ->ArgsProduct({{512, 1024, 2048}, {1, all}})
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(multiply, devmat_float32, "devmat", DEVMAT_FLOAT32)->Apply(sizes_and_threads);
BENCHMARK_CAPTURE(multiply, openblas_float32, "openblas", DEVMAT_FLOAT32)->Apply(sizes_and_threads);
BENCHMARK_CAPTURE(multiply, devmat_float64, "devmat", DEVMAT_FLOAT64)->Apply(sizes_and_threads);
BENCHMARK_CAPTURE(multiply, openblas_float64, "openblas", DEVMAT_FLOAT64)->Apply(sizes_and_threads);

}  // namespace

BENCHMARK_MAIN();
