cmake_minimum_required(VERSION 3.22...3.25)
project(devmat VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Find GPUs, keep tensors on them and multiply matrices, through a C ABI")

option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(DEVMAT_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO for wherever a compiler is found")
set_property(CACHE DEVMAT_CUDA PROPERTY STRINGS AUTO ON OFF)
set(DEVMAT_VULKAN AUTO CACHE STRING "Build the Vulkan back end: ON, OFF, or AUTO for wherever glslc is found")
set_property(CACHE DEVMAT_VULKAN PROPERTY STRINGS AUTO ON OFF)
option(DEVMAT_BUILD_CLI "Build the devmat command" ${PROJECT_IS_TOP_LEVEL})
option(DEVMAT_BUILD_BLAS "Build libdevmat_blas, on Linux" ${PROJECT_IS_TOP_LEVEL})
option(DEVMAT_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(DEVMAT_BUILD_BENCH "Build the benchmarks" OFF)
option(DEVMAT_BUILD_PYTHON "Build the Python package, into python/ in the build folder" OFF)
option(DEVMAT_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  else()
    # The build type is the other project's to set, so only our own folders get these. Its flags come last, and win.
    string(PREPEND CMAKE_C_FLAGS "${CMAKE_C_FLAGS_RELEASE} ")
    string(PREPEND CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS_RELEASE} ")
  endif()
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
include(CompilerOptions)
include(Dependencies)
include(Embed)
include(Cuda)
include(Vulkan)

# Most of the compiler's time goes into the same headers, so each of our targets is compiled as one file.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

add_subdirectory(src)
add_subdirectory(capi)
include(Static)
if(DEVMAT_BUILD_BLAS AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(bindings/blas)
endif()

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
