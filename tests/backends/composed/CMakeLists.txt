# The composed forms that a new back end starts with. No present one needs them, so they are called directly.
devmat_test_program(composed SOURCES *.cpp USES devmat_ops)
add_test(NAME composed COMMAND composed_test)
