find_package(GTest 1.11 CONFIG QUIET)
if(NOT TARGET GTest::gmock)
  set(INSTALL_GTEST OFF)
  find_path(DEVMAT_GOOGLETEST_SOURCE_DIR googlemock/src/gmock-all.cc PATHS /usr/src/googletest NO_DEFAULT_PATH
            NO_CMAKE_FIND_ROOT_PATH)
  if(DEVMAT_GOOGLETEST_SOURCE_DIR)
    set(FETCHCONTENT_SOURCE_DIR_GOOGLETEST "${DEVMAT_GOOGLETEST_SOURCE_DIR}")
  endif()
  FetchContent_Declare(googletest URL https://github.com/google/googletest/archive/refs/tags/v1.14.0.tar.gz)
  FetchContent_MakeAvailable(googletest)
endif()

# Builds the GoogleTest program <name>_test. Test code is not optimised: compiling costs more than running.
function(devmat_test_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  devmat_glob(sources ${ARG_SOURCES})
  add_executable(${name}_test ${sources})
  target_include_directories(${name}_test PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_options(${name}_test PRIVATE -O0 $<$<PLATFORM_ID:Windows>:-D_USE_MATH_DEFINES>)
  target_link_libraries(${name}_test PRIVATE devmat_warnings GTest::gmock GTest::gtest_main ${ARG_USES})
endfunction()

# Runs a program as the test `name`, and again on two devices of the CUDA test double, where that is built.
function(devmat_test_on_each_machine name program)
  add_test(NAME ${name} COMMAND ${program} ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  if(DEVMAT_WITH_CUDA AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
    add_dependencies(${program} cuda_double)
    add_test(NAME ${name}.on_the_double COMMAND ${program} ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(${name}.on_the_double PROPERTIES ENVIRONMENT
      "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/cuda_double;DEVMAT_DOUBLE_GPUS=2;DEVMAT_TEST_EXPECT_GPUS=2")
  endif()
endfunction()

# Each folder with a CMakeLists.txt is a suite. In this order, the double comes before most of the suites that need it.
devmat_glob(suites */CMakeLists.txt */*/CMakeLists.txt)
list(SORT suites)
if(CMAKE_CROSSCOMPILING)
  # The others need tools and libraries that are here only for this machine's platform.
  list(FILTER suites INCLUDE REGEX "/tests/(backends/(cpu|cuda_double|windows)|conformance|support)/CMakeLists.txt$")
endif()
foreach(suite ${suites})
  get_filename_component(folder "${suite}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
