# Builds for any Linux with glibc 2.28 or later. DEVMAT_TOOLCHAIN is a conda prefix with conda-forge's GCC and sysroot,
# as scripts/package.sh makes it, and DEVMAT_PROCESSOR is x86_64 or aarch64.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES DEVMAT_TOOLCHAIN DEVMAT_PROCESSOR)
if(NOT DEVMAT_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${DEVMAT_PROCESSOR})
  foreach(kind INCLUDE LIBRARY PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
  endforeach()
endif()
set(triple ${DEVMAT_PROCESSOR}-conda-linux-gnu)
set(CMAKE_C_COMPILER "${DEVMAT_TOOLCHAIN}/bin/${triple}-gcc")
set(CMAKE_CXX_COMPILER "${DEVMAT_TOOLCHAIN}/bin/${triple}-g++")
set(CMAKE_SYSROOT "${DEVMAT_TOOLCHAIN}/${triple}/sysroot")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(DEVMAT_ZLIB_INCLUDE_DIR "${DEVMAT_TOOLCHAIN}/zlib/include" CACHE PATH "")
set(DEVMAT_ZLIB_ARCHIVE "${DEVMAT_TOOLCHAIN}/zlib/lib/libz.a" CACHE FILEPATH "")

# libgcc_s stays shared: glibc ends threads with it, and two unwinders cannot work on one stack.
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-static-libstdc++ -Wl,--as-needed")
endforeach()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28), libgcc-s1 | libgcc1")
