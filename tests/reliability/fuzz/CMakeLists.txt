# Each NAME_fuzz.cpp is a libFuzzer target, and seeds.py makes its seeds. scripts/fuzz.sh builds and runs them.
devmat_glob(targets *_fuzz.cpp)
if(NOT DEVMAT_FUZZ)
  # Nothing builds this; it shows the sources to the linter.
  add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${targets} fuzz.cpp)
  target_include_directories(fuzz_sources PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(fuzz_sources PRIVATE devmat::devmat devmat_warnings)
  return()
endif()

# No parser reaches the CPU's kernels, and optimising or instrumenting them takes minutes.
get_directory_property(kernels DIRECTORY "${PROJECT_SOURCE_DIR}/src/backend/cpu" BUILDSYSTEM_TARGETS)
list(FILTER kernels INCLUDE REGEX "^devmat_(loops|gemm)_")
foreach(target ${kernels})
  target_compile_options(${target} PRIVATE -O1 -fno-sanitize=all -g0)
  if(target MATCHES gemm)
    target_compile_options(${target} PRIVATE -O0 -DDEVMAT_INLINE=inline)
  endif()
endforeach()

add_library(fuzz_support STATIC fuzz.cpp)
target_include_directories(fuzz_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_support PUBLIC devmat::devmat devmat_warnings)
foreach(source ${targets})
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE fuzz_support)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
