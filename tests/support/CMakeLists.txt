devmat_glob(sources *.cpp)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/child.cpp$")  # there is no fork
endif()
add_library(devmat_test_support STATIC ${sources})
target_include_directories(devmat_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_compile_options(devmat_test_support PRIVATE -O1)
target_link_libraries(devmat_test_support PUBLIC devmat::devmat GTest::gmock Threads::Threads ${CMAKE_DL_LIBS}
                      PRIVATE devmat_warnings)
