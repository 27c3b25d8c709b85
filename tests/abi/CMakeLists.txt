devmat_test_program(arguments SOURCES arguments/*.cpp USES devmat_test_support)
target_compile_definitions(arguments_test PRIVATE DEVMAT_HEADERS="${PROJECT_SOURCE_DIR}/include/devmat")
devmat_test_on_each_machine(arguments arguments_test)
