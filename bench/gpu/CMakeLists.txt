# devmat beside NVIDIA's own libraries, which this program links.
if(NOT DEVMAT_WITH_CUDA OR NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cuda_driver)
  return()
endif()

devmat_glob(sources *.cpp)
add_executable(bench_gpu ${sources})
target_compile_options(bench_gpu PRIVATE -O1)
target_link_libraries(bench_gpu PRIVATE devmat::devmat devmat_warnings CUDA::cublas CUDA::cuda_driver)
# Unlike an RPATH, a RUNPATH yields to LD_LIBRARY_PATH, and so to the test double.
target_link_options(bench_gpu PRIVATE LINKER:--enable-new-dtags)
