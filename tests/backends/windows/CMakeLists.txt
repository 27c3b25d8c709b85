# What differs on Windows. tests/packaging/windows/check.sh runs it under Wine.
if(WIN32)
  devmat_test_program(windows SOURCES *.cpp USES devmat_test_support)
endif()
