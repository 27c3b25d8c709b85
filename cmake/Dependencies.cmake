# Build-time dependencies: found on the system first, and fetched otherwise.
include(FetchContent)

find_package(Threads REQUIRED)

# For a machine with no network, scripts/offline-deps.sh leaves copies here. They are searched after the system.
set(DEVMAT_OFFLINE_DIR "${PROJECT_SOURCE_DIR}/.deps/offline")
list(APPEND CMAKE_SYSTEM_PREFIX_PATH "${DEVMAT_OFFLINE_DIR}")

# Under that script, copies files and folders to `destination` in the offline folder.
function(devmat_keep_offline destination)
  foreach(path ${ARGN})
    if(DEVMAT_COPY_OFFLINE)
      file(COPY "${path}" DESTINATION "${DEVMAT_OFFLINE_DIR}/${destination}" PATTERN test EXCLUDE)
    endif()
  endforeach()
endfunction()

# Defines the interface target devmat_<name> for the header-only library that provides `header`.
function(devmat_header_library name header url subdirectory)
  if(TARGET devmat_${name})
    return()
  endif()
  find_path(DEVMAT_${name}_INCLUDE_DIR ${header})
  set(directory "${DEVMAT_${name}_INCLUDE_DIR}")
  if(NOT directory)
    message(STATUS "devmat: ${header} is not installed; fetching ${url}")
    # A SOURCE_SUBDIR that does not exist keeps the library's own CMake project out of ours.
    FetchContent_Declare(devmat_${name} URL ${url} SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(devmat_${name})
    set(directory "${devmat_${name}_SOURCE_DIR}/${subdirectory}")
  endif()
  string(REGEX REPLACE "/.*" "" top "${header}")
  devmat_keep_offline(include "${directory}/${top}")
  add_library(devmat_${name} INTERFACE)
  target_include_directories(devmat_${name} SYSTEM INTERFACE "${directory}")
endfunction()

devmat_header_library(fmt fmt/core.h https://github.com/fmtlib/fmt/archive/refs/tags/9.1.0.tar.gz include)
devmat_header_library(json nlohmann/json.hpp
  https://github.com/nlohmann/json/archive/refs/tags/v3.11.3.tar.gz single_include)
include(Zlib)
devmat_header_library(random123 Random123/philox.h
                      https://github.com/DEShawResearch/random123/archive/refs/tags/v1.14.0.tar.gz include)

if(DEVMAT_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(DEVMAT_CUDA AND CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  set(DEVMAT_WITH_CUDA ON)
  message(STATUS "devmat: building the CUDA back end with CUDA ${CUDAToolkit_VERSION}")
else()
  set(DEVMAT_WITH_CUDA OFF)
  message(STATUS "devmat: building for the CPU only (GPUs need DEVMAT_CUDA=ON and the CUDA toolkit, 12 or later)")
endif()
