# The other libraries are opened at run time, so these build without them.
add_library(gemm_contenders STATIC cblas.cpp contender.cpp devmat.cpp onednn.cpp problem.cpp)
target_link_libraries(gemm_contenders PUBLIC devmat devmat_warnings Threads::Threads ${CMAKE_DL_LIBS})

add_executable(gemm_worker worker.cpp peak.cpp)
target_link_libraries(gemm_worker PRIVATE gemm_contenders)

find_package(benchmark CONFIG QUIET)
if(NOT TARGET benchmark::benchmark)
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_INSTALL OFF)
  FetchContent_Declare(benchmark URL https://github.com/google/benchmark/archive/refs/tags/v1.8.3.tar.gz)
  FetchContent_MakeAvailable(benchmark)
endif()
add_executable(gemm_benchmark benchmark.cpp)
target_link_libraries(gemm_benchmark PRIVATE gemm_contenders benchmark::benchmark)
