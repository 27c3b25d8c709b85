# Groups. Most tests let threads stand for processes; those in mpi/ run under a real mpirun.
devmat_test_program(dist SOURCES *.cpp USES devmat_test_support)
add_test(NAME dist COMMAND dist_test)

function(devmat_skipped_test name reason)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "SKIPPED: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endfunction()

set(double "${PROJECT_BINARY_DIR}/cuda_double")
set(on_double "LD_LIBRARY_PATH=${double};DEVMAT_DOUBLE_GPUS=4;DEVMAT_TEST_EXPECT_GPUS=4")
if(TARGET cuda_double)
  add_dependencies(dist_test cuda_double)
  add_test(NAME dist.without_nccl COMMAND dist_test --gtest_filter=-Nccl*:*cpu_cpu*)
  set_tests_properties(dist.without_nccl PROPERTIES ENVIRONMENT
    "${on_double};LD_AUDIT=${double}/libcuda_double_hide.so;DEVMAT_DOUBLE_HIDE=libnccl;DEVMAT_TEST_EXPECT_NCCL=0")
endif()

if(TARGET cuda_double_nccl)
  add_test(NAME dist.with_nccl COMMAND dist_test --gtest_filter=-*cpu_cpu*)
  set_tests_properties(dist.with_nccl PROPERTIES ENVIRONMENT "${on_double};DEVMAT_TEST_EXPECT_NCCL=1"
                       FAIL_REGULAR_EXPRESSION SKIPPED)
  add_test(NAME dist.with_old_nccl COMMAND dist_test --gtest_filter=*Numbers*)
  set_tests_properties(dist.with_old_nccl PROPERTIES ENVIRONMENT
    "${on_double};DEVMAT_NCCL=${double};DEVMAT_DOUBLE_NCCL_VERSION=21304;DEVMAT_TEST_EXPECT_NCCL=0")

  find_library(DEVMAT_REAL_NCCL libnccl.so.2 HINTS "${DEVMAT_NCCL_INCLUDE_DIR}/../lib" "${CUDAToolkit_LIBRARY_DIR}")
  devmat_test_program(nccl SOURCES nccl/*.cpp USES cuda_double_options cuda_double_driver cuda_double_nccl devmat_internal)
  target_include_directories(nccl_test SYSTEM PRIVATE "${DEVMAT_NCCL_INCLUDE_DIR}")
  target_compile_definitions(nccl_test PRIVATE REAL_NCCL="${DEVMAT_REAL_NCCL}")
  add_test(NAME dist.nccl_itself COMMAND nccl_test)
  set_tests_properties(dist.nccl_itself PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${double}")
else()
  devmat_skipped_test(dist.with_nccl "the test double has no NCCL, which needs the CUDA toolkit and nccl.h")
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.0 QUIET COMPONENTS C CXX)
if(NOT MPI_FOUND OR NOT MPIEXEC_EXECUTABLE)
  devmat_skipped_test(dist.mpi "MPI is not installed (Debian: openmpi-bin, libopenmpi-dev)")
  return()
endif()

devmat_test_program(mpi SOURCES mpi/*.cpp USES devmat_test_support MPI::MPI_CXX)

function(devmat_mpi_job name environment)
  add_test(NAME dist.mpi.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/mpi/run.sh" ${ARGN})
  set_tests_properties(dist.mpi.${name} PROPERTIES ENVIRONMENT "${environment}" PROCESSORS 2 TIMEOUT 120)
endfunction()

# Runs the tests that match `filter` in two processes. Further arguments are their environment.
function(devmat_mpi_test name filter)
  devmat_mpi_job(${name} "${ARGN}" "${MPIEXEC_EXECUTABLE}" -n 2 $<TARGET_FILE:mpi_test> --gtest_filter=${filter})
endfunction()

# A test of a failure leaves MPI unusable, so each has a job of its own.
function(devmat_mpi_tests name)
  devmat_mpi_test(${name} Mpi.* ${ARGN})
  devmat_mpi_test(${name}.late_rank MpiFailure.ALateRank* ${ARGN})
  devmat_mpi_test(${name}.failed_training MpiFailure.*InTraining* ${ARGN})
  if(DEVMAT_BUILD_EXAMPLES)
    devmat_mpi_job(${name}.example "${ARGN}" "${CMAKE_CURRENT_SOURCE_DIR}/mpi/example.sh" "${MPIEXEC_EXECUTABLE}"
                   $<TARGET_FILE:example_mpi_train>)
  endif()
endfunction()

devmat_mpi_tests(cpu "CUDA_VISIBLE_DEVICES=;DEVMAT_TEST_EXPECT_TRANSPORT=host")
devmat_mpi_test(cpu.missing_rank MpiFailure.ARankThatNeverJoins* "CUDA_VISIBLE_DEVICES=")
if(TARGET cuda_double)
  add_dependencies(mpi_test cuda_double)
  devmat_mpi_tests(without_nccl "${on_double};DEVMAT_NCCL=off;DEVMAT_TEST_EXPECT_TRANSPORT=host")
endif()
if(TARGET cuda_double_nccl)
  devmat_mpi_tests(with_nccl "${on_double};DEVMAT_TEST_EXPECT_TRANSPORT=nccl")
endif()
