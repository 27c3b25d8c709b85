# Defines devmat_zlib: zlib, linked statically and hidden, so that it is no run-time dependency and cannot clash with
# the host program's own.
#
# Debian's and Ubuntu's libz.a are built for executables (-fPIE). They link into a shared library only if their symbols
# stay local to it, which --exclude-libs sees to. Where a trial link fails even so, zlib is built from its source.
include(CheckCSourceCompiles)

find_path(DEVMAT_ZLIB_INCLUDE_DIR zlib.h)
find_library(DEVMAT_ZLIB_ARCHIVE libz.a)
if(DEVMAT_ZLIB_INCLUDE_DIR AND DEVMAT_ZLIB_ARCHIVE)
  set(CMAKE_REQUIRED_INCLUDES "${DEVMAT_ZLIB_INCLUDE_DIR}")
  set(CMAKE_REQUIRED_LIBRARIES "${DEVMAT_ZLIB_ARCHIVE}")
  set(CMAKE_REQUIRED_FLAGS -fPIC)
  set(CMAKE_REQUIRED_LINK_OPTIONS -shared LINKER:--exclude-libs,libz.a)
  if(NOT WIN32)
    list(APPEND CMAKE_REQUIRED_LINK_OPTIONS LINKER:-z,text)
  endif()
  check_c_source_compiles("#include <zlib.h>\nint main(void) { return deflate(0, 0) + inflate(0, 0); }"
                          DEVMAT_ZLIB_ARCHIVE_LINKS)
  foreach(setting INCLUDES LIBRARIES FLAGS LINK_OPTIONS)
    unset(CMAKE_REQUIRED_${setting})
  endforeach()
endif()

if(DEVMAT_ZLIB_ARCHIVE_LINKS)
  add_library(devmat_zlib INTERFACE)
  target_include_directories(devmat_zlib SYSTEM INTERFACE "${DEVMAT_ZLIB_INCLUDE_DIR}")
  target_link_libraries(devmat_zlib INTERFACE "${DEVMAT_ZLIB_ARCHIVE}")
  target_link_options(devmat_zlib INTERFACE LINKER:--exclude-libs,libz.a)
else()
  set(url https://github.com/madler/zlib/archive/refs/tags/v1.3.1.tar.gz)
  message(STATUS "devmat: no libz.a that links into a shared library is installed; fetching ${url}")
  FetchContent_Declare(devmat_zlib URL ${url} SOURCE_SUBDIR sources-only)
  FetchContent_MakeAvailable(devmat_zlib)
  set(zlib_sources adler32.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c zutil.c)
  list(TRANSFORM zlib_sources PREPEND "${devmat_zlib_SOURCE_DIR}/")
  add_library(devmat_zlib STATIC ${zlib_sources})
  set_target_properties(devmat_zlib PROPERTIES C_VISIBILITY_PRESET hidden)
  target_include_directories(devmat_zlib SYSTEM PUBLIC "${devmat_zlib_SOURCE_DIR}")
endif()
