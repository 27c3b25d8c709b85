# One suite, run on every device present.
devmat_test_program(conformance SOURCES *.cpp USES devmat_test_support)
add_test(NAME conformance COMMAND conformance_test)

if(DEVMAT_WITH_CUDA AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_dependencies(conformance_test cuda_double)
  add_test(NAME conformance.on_the_double COMMAND conformance_test)
  set_tests_properties(conformance.on_the_double PROPERTIES ENVIRONMENT
    "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/cuda_double;DEVMAT_DOUBLE_GPUS=2;DEVMAT_TEST_EXPECT_GPUS=2")
endif()
