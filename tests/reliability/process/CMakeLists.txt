# How the library lives in a host process. It is not linked, so that it can be loaded and unloaded.
add_executable(unload_test unload.cpp)
target_include_directories(unload_test PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(unload_test PRIVATE devmat_warnings ${CMAKE_DL_LIBS})
devmat_test_on_each_machine(process.unload unload_test $<TARGET_FILE:devmat>)

devmat_test_program(process SOURCES *_test.cpp USES devmat_test_support)
devmat_test_on_each_machine(process process_test)
