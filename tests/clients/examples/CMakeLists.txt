if(DEVMAT_BUILD_EXAMPLES)
  devmat_test_on_each_machine(example.nearest_neighbours example_nearest_neighbours 300 2)
endif()
