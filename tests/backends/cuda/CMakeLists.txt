# The CUDA back end, through the public interface. Most tests start a process on a machine that the double pretends.
if(NOT TARGET devmat_cuda_kernels OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

set(double "${PROJECT_BINARY_DIR}/cuda_double")
file(GLOB nvml_wheel "${PROJECT_SOURCE_DIR}/.deps/nvml/nvidia/*/lib")
set(folders HINTS "${CUDAToolkit_LIBRARY_DIR}" ${nvml_wheel} PATH_SUFFIXES stubs)
find_library(DEVMAT_REAL_DRIVER_STUB stubs/libcuda.so ${folders})
find_library(DEVMAT_REAL_CUBLAS cublas HINTS "${CUDAToolkit_LIBRARY_DIR}")
find_library(DEVMAT_REAL_NVML NAMES libnvidia-ml.so libnvidia-ml.so.1 ${folders})

devmat_test_program(cuda SOURCES *.cpp USES devmat_test_support devmat_internal)
set_source_files_properties(symbols_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # it sees the core's Device
target_include_directories(cuda_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(cuda_test PRIVATE CUDA_DOUBLE_FOLDER="${double}" REAL_DRIVER_STUB="${DEVMAT_REAL_DRIVER_STUB}"
                           REAL_CUBLAS="${DEVMAT_REAL_CUBLAS}" REAL_NVML="${DEVMAT_REAL_NVML}")
add_dependencies(cuda_test cuda_double)

add_test(NAME cuda COMMAND cuda_test --gtest_filter=-On/*)
add_test(NAME cuda.kernels COMMAND cuda_test --gtest_filter=On/*)
add_test(NAME conformance.without_cublas COMMAND conformance_test "--gtest_filter=*Gemm*/gpu0:*Matmul*/gpu0:*Linear*/gpu0")
set_tests_properties(cuda.kernels conformance.without_cublas PROPERTIES
                     ENVIRONMENT "LD_LIBRARY_PATH=${double};DEVMAT_CUBLAS=off" FAIL_REGULAR_EXPRESSION SKIPPED)

get_target_property(includes devmat_random123 INTERFACE_INCLUDE_DIRECTORIES)
list(REMOVE_ITEM includes ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(APPEND includes "${PROJECT_SOURCE_DIR}/src")
list(TRANSFORM includes PREPEND -I)
add_test(NAME cuda.no_spills
         COMMAND "${CMAKE_COMMAND}" "-DNVCC=${CUDAToolkit_NVCC_EXECUTABLE}" "-DINCLUDES=${includes}"
                 "-DSOURCE=${PROJECT_BINARY_DIR}/src/backend/cuda/kernels/all.cu"
                 "-DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/sm_90.cubin" -P "${CMAKE_CURRENT_SOURCE_DIR}/no_spills.cmake")

# These benchmarks fetch nothing, so they are built with the tests even when the others are not.
if(NOT DEVMAT_BUILD_BENCH)
  add_subdirectory("${PROJECT_SOURCE_DIR}/bench/gpu" bench)
endif()
if(TARGET bench_gpu)
  add_test(NAME cuda.benchmark_runs COMMAND bench_gpu --small)
  set_tests_properties(cuda.benchmark_runs PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${double}")
endif()
