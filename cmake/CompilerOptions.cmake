set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)  # the GPU bundle is a copy of these folders

# Every target of ours links this, so that fetched dependencies keep their own warning levels.
add_library(devmat_warnings INTERFACE)
target_compile_options(devmat_warnings INTERFACE
  -Wall -Wextra -Wconversion -Wno-sign-conversion $<$<BOOL:${DEVMAT_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Clang's would forbid any local named `format`.
  target_compile_options(devmat_warnings INTERFACE -Wshadow)
  # GCC 12 sees an overlap in "text" + std::string (its bug 105329).
  target_compile_options(devmat_warnings INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
endif()

if(WIN32)
  if(NOT MINGW)
    message(FATAL_ERROR "devmat: build for Windows with MinGW-w64. MSVC can use the DLL and its devmat.lib.")
  endif()
  add_compile_definitions(_WIN32_WINNT=0x0A00)
  # GCC spills AVX registers with aligned moves to a stack that it has not aligned (its bug 54412).
  add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wa,-muse-unaligned-vector-move,-mbig-obj>")
  add_link_options(-static)  # so that only Windows' own DLLs are needed
endif()

# Names a DLL and its import library as MSVC does. LLVM's dlltool writes the latter in MSVC's own format, which MinGW
# reads too.
function(devmat_name_dll target)
  if(NOT WIN32)
    return()
  endif()
  set_target_properties(${target} PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
  find_program(DEVMAT_DLLTOOL NAMES llvm-dlltool llvm-dlltool-14 REQUIRED)
  set(exports "${CMAKE_CURRENT_BINARY_DIR}/${target}.def")
  target_link_options(${target} PRIVATE "LINKER:--output-def,${exports}")
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM COMMAND "${DEVMAT_DLLTOOL}" -m i386:x86-64 -d "${exports}"
                     -D $<TARGET_FILE_NAME:${target}> -l $<TARGET_LINKER_FILE:${target}>)
endfunction()

# Sets `variable` to the sources that match the patterns. A new file needs no edit to a list.
function(devmat_glob variable)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()
