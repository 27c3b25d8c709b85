# The target `sanitized` builds the library again under each sanitizer, into sanitize/NAME in the build folder; ctest in
# that folder runs the suites on it. ./dev sanitize does both. To keep this quick, the test programs, the CUDA
# kernels and the CPU's vector kernels are those of the plain build.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  return()
endif()

set(flags_address -fsanitize=address,undefined -fno-sanitize-recover=all)
set(runtime_address libasan.so)
set(flags_thread -fsanitize=thread)
set(runtime_thread libtsan.so)

# Sets `variable` to the objects of `target`, compiled under the sanitizer.
function(instrument variable target sanitizer)
  get_target_property(sources ${target} SOURCES)
  set(objects)
  foreach(source ${sources})
    if(source MATCHES "^\\$<TARGET_OBJECTS:(.+_portable)>$")
      instrument(source ${CMAKE_MATCH_1} ${sanitizer})
      list(APPEND objects ${source})
    elseif(source MATCHES "^\\$<")
      list(APPEND objects ${source})
    endif()
  endforeach()
  list(FILTER sources EXCLUDE REGEX "^\\$<")

  set(copy ${target}_${sanitizer})
  add_library(${copy} OBJECT EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${copy} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${copy} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${copy} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  target_compile_options(${copy} PRIVATE ${flags_${sanitizer}} -O0 -g1 -w)
  if(target STREQUAL "devmat_gemm_portable")
    target_compile_definitions(${copy} PRIVATE DEVMAT_INLINE=inline)
  endif()
  set(${variable} ${objects} $<TARGET_OBJECTS:${copy}> PARENT_SCOPE)
endfunction()

add_executable(misuse_test EXCLUDE_FROM_ALL misuse.cpp)
target_link_libraries(misuse_test PRIVATE devmat::devmat devmat_warnings Threads::Threads)
add_library(thread_local_module MODULE EXCLUDE_FROM_ALL thread_local_module.cpp)
add_executable(thread_local_test EXCLUDE_FROM_ALL thread_local_test.cpp)
target_compile_definitions(thread_local_test PRIVATE THREAD_LOCAL_MODULE="$<TARGET_FILE:thread_local_module>")
target_link_libraries(thread_local_test PRIVATE devmat_warnings ${CMAKE_DL_LIBS})
add_custom_target(sanitized DEPENDS misuse_test thread_local_module thread_local_test)

get_target_property(emulated_kernels cpu_test SOURCES)
list(FILTER emulated_kernels INCLUDE REGEX "^\\$<")

set(layers os core cpu_kernels cpu cuda vulkan runtime ops io dist nn)
foreach(sanitizer address thread)
  set(folder "${PROJECT_BINARY_DIR}/sanitize/${sanitizer}")
  instrument(library_objects devmat ${sanitizer})
  foreach(layer ${layers})
    if(TARGET devmat_${layer})
      instrument(objects_${layer} devmat_${layer} ${sanitizer})
      list(APPEND library_objects ${objects_${layer}})
    endif()
  endforeach()
  add_library(sanitized_${sanitizer} SHARED EXCLUDE_FROM_ALL ${library_objects})
  set_target_properties(sanitized_${sanitizer} PROPERTIES OUTPUT_NAME devmat SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${folder}")
  target_link_libraries(sanitized_${sanitizer} PRIVATE devmat_zlib $<TARGET_NAME_IF_EXISTS:devmat_cuda_kernels>
                        $<TARGET_NAME_IF_EXISTS:devmat_vulkan_kernels>)
  target_link_options(sanitized_${sanitizer} PRIVATE ${flags_${sanitizer}} $<TARGET_PROPERTY:devmat,LINK_OPTIONS>)

  # This suite links the code that it tests. That comes first, so that its copies of inline functions are the ones kept.
  add_executable(cpu_test_under_${sanitizer} EXCLUDE_FROM_ALL ${objects_cpu_kernels} ${objects_core} ${objects_os}
                 $<TARGET_OBJECTS:cpu_test> ${emulated_kernels})
  set_target_properties(cpu_test_under_${sanitizer} PROPERTIES OUTPUT_NAME cpu_test RUNTIME_OUTPUT_DIRECTORY "${folder}")
  target_link_libraries(cpu_test_under_${sanitizer} PRIVATE GTest::gmock GTest::gtest_main)
  target_link_options(cpu_test_under_${sanitizer} PRIVATE ${flags_${sanitizer}})
  add_dependencies(sanitized sanitized_${sanitizer} cpu_test_under_${sanitizer})

  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=${runtime_${sanitizer}}
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  configure_file(CTestTestfile.cmake.in "${folder}/CTestTestfile.cmake" @ONLY)
endforeach()
