# Fails each allocation, thread start, file call and CUDA call in turn. Every attempt is a forked child, so this never
# runs on a real GPU.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

devmat_test_program(faults SOURCES *.cpp USES devmat_test_support)
set_target_properties(faults_test PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)
set_source_files_properties(injection.cpp PROPERTIES COMPILE_OPTIONS "-O2;-U_FORTIFY_SOURCE;-fno-builtin")
add_test(NAME faults COMMAND faults_test --gtest_filter=-*Gpu*)

if(TARGET cuda_double)
  add_dependencies(faults_test cuda_double)
  foreach(kind Allocation Call PermanentFault)
    add_test(NAME faults.on_the_double.${kind} COMMAND faults_test --gtest_filter=*Gpu*${kind}*)
    set_tests_properties(faults.on_the_double.${kind} PROPERTIES
                         ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/cuda_double" FAIL_REGULAR_EXPRESSION SKIPPED)
  endforeach()
endif()
