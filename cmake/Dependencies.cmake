# Build-time dependencies: found on the system first, and fetched otherwise.
include(FetchContent)

find_package(Threads REQUIRED)

# Defines the interface target devmat_<name> for the header-only library that provides `header`. Further arguments
# name any folders of its headers besides that one's.
function(devmat_header_library name header url subdirectory)
  if(TARGET devmat_${name})
    return()
  endif()
  # utfcpp installs itself in utf8cpp. Headers suit any platform, so a cross build takes this machine's.
  find_path(DEVMAT_${name}_INCLUDE_DIR ${header} PATHS /usr/include PATH_SUFFIXES utf8cpp NO_CMAKE_FIND_ROOT_PATH)
  set(directory "${DEVMAT_${name}_INCLUDE_DIR}")
  if(directory AND (CMAKE_CROSSCOMPILING OR CMAKE_SYSROOT))
    # But only the library's own folders, or this machine's C library would come along.
    string(REGEX REPLACE "/.*" "" own_folder ${header})
    set(directory "${PROJECT_BINARY_DIR}/host_headers/${name}")
    file(MAKE_DIRECTORY "${directory}")
    foreach(folder ${own_folder} ${ARGN})
      file(CREATE_LINK "${DEVMAT_${name}_INCLUDE_DIR}/${folder}" "${directory}/${folder}" SYMBOLIC)
    endforeach()
  endif()
  if(NOT directory)
    message(STATUS "devmat: ${header} is not installed; fetching ${url}")
    # A SOURCE_SUBDIR that does not exist keeps the library's own CMake project out of ours.
    FetchContent_Declare(devmat_${name} URL ${url} SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(devmat_${name})
    set(directory "${devmat_${name}_SOURCE_DIR}/${subdirectory}")
  endif()
  add_library(devmat_${name} INTERFACE)
  target_include_directories(devmat_${name} SYSTEM INTERFACE "${directory}")
endfunction()

devmat_header_library(fmt fmt/core.h https://github.com/fmtlib/fmt/archive/refs/tags/9.1.0.tar.gz include)
devmat_header_library(json nlohmann/json.hpp
  https://github.com/nlohmann/json/archive/refs/tags/v3.11.3.tar.gz single_include)
devmat_header_library(utfcpp utf8/checked.h https://github.com/nemtrif/utfcpp/archive/refs/tags/v3.2.3.tar.gz source)
include(Zlib)
devmat_header_library(random123 Random123/philox.h
                      https://github.com/DEShawResearch/random123/archive/refs/tags/v1.14.0.tar.gz include)
