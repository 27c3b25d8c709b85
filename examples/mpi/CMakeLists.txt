find_package(MPI 3.0 QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "devmat: MPI is not installed, so the MPI example is left out")
  return()
endif()

add_executable(example_mpi_train train.c)
target_link_libraries(example_mpi_train PRIVATE devmat::devmat devmat_warnings MPI::MPI_C)
