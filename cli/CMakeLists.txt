devmat_header_library(cli11 CLI/CLI.hpp https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.4.2.tar.gz include)

devmat_glob(sources *.cpp bench/*.cpp)
add_executable(devmat_cli ${sources})
set_target_properties(devmat_cli PROPERTIES OUTPUT_NAME devmat)
target_link_libraries(devmat_cli PRIVATE devmat::devmat devmat_warnings devmat_cli11 devmat_json devmat_utfcpp)

# Optimising the argument parser and the JSON writer would take longer than they will ever run.
set_source_files_properties(main.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(WIN32)
  target_link_options(devmat_cli PRIVATE -municode)
  set_source_files_properties(start.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # windows.h has macros of plain names
endif()

if(TARGET devmat_blas)
  add_dependencies(devmat_cli devmat_blas)
  target_compile_definitions(devmat_cli PRIVATE DEVMAT_BLAS_FILE="$<TARGET_SONAME_FILE_NAME:devmat_blas>")
  target_link_libraries(devmat_cli PRIVATE ${CMAKE_DL_LIBS})
endif()
