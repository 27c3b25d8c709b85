cmake_minimum_required(VERSION 3.22...3.25)
project(devmat VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Find GPUs, keep tensors on them and multiply matrices, through a C ABI")

option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(DEVMAT_CUDA "Build the CUDA back end if the toolkit is found" ON)
option(DEVMAT_BUILD_CLI "Build the devmat command" ${PROJECT_IS_TOP_LEVEL})
option(DEVMAT_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(DEVMAT_BUILD_BENCH "Build the benchmarks" OFF)
option(DEVMAT_BUILD_PYTHON "Build the Python package, into python/ in the build folder" OFF)
option(DEVMAT_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
include(CompilerOptions)
include(Dependencies)

# Most of the compiler's time goes into the same headers, so each of our targets is compiled as one file.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

add_subdirectory(src)
add_subdirectory(capi)
if(DEVMAT_BUILD_CLI)
  add_subdirectory(cli)
endif()

if(DEVMAT_BUILD_PYTHON)
  add_subdirectory(bindings/python)
endif()

if(DEVMAT_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

if(DEVMAT_BUILD_BENCH)
  add_subdirectory(bench)
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

include(Install)
