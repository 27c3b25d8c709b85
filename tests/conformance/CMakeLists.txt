# One suite, run on every device present.
devmat_test_program(conformance SOURCES *.cpp USES devmat_test_support)
# Relative, because the suite runs from the root of the checkout or of the GPU bundle.
set_source_files_properties(trainer_test.cpp PROPERTIES COMPILE_DEFINITIONS DEVMAT_TEST_DATA="tests/data")
devmat_test_on_each_machine(conformance conformance_test)

# The run above has only the fastest instruction set's loops.
add_test(NAME conformance.portable_loops
         COMMAND conformance_test --gtest_filter=*/Elementwise.*/cpu:*/Reductions.*/cpu:*/Softmaxes.*/cpu:*/TopKs.*/cpu:*/Sorts.*/cpu:*/Attentions.*/cpu)
set_tests_properties(conformance.portable_loops PROPERTIES ENVIRONMENT DEVMAT_CPU_ISA=portable)
