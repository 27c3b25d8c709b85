# One suite, run on every device present.
devmat_test_program(conformance SOURCES *.cpp USES devmat_test_support)
devmat_test_on_each_machine(conformance conformance_test)
