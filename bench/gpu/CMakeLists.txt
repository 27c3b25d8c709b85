if(DEVMAT_WITH_VULKAN)
  add_executable(bench_vulkan vulkan/main.cpp bandwidth.cpp timing.cpp)
  target_compile_options(bench_vulkan PRIVATE -O1)
  target_link_libraries(bench_vulkan PRIVATE devmat::devmat devmat_warnings)
endif()

# devmat beside NVIDIA's own libraries, which this program links.
if(TARGET CUDA::cublas AND TARGET CUDA::cuda_driver)
  set(has_toolkit ON)
elseif(NOT (PROJECT_IS_TOP_LEVEL AND BUILD_TESTING AND CMAKE_SYSTEM_NAME STREQUAL "Linux"))
  return()
endif()
if(NOT DEVMAT_WITH_CUDA)
  return()
endif()

devmat_glob(sources *.cpp)
add_executable(bench_gpu ${sources})
target_compile_options(bench_gpu PRIVATE -O1)
target_link_libraries(bench_gpu PRIVATE devmat::devmat devmat_warnings)
if(has_toolkit)
  target_link_libraries(bench_gpu PRIVATE CUDA::cublas CUDA::cuda_driver)
else()
  # The double's libraries have NVIDIA's names, so they serve to link against. The program must not find them by itself.
  target_link_libraries(bench_gpu PRIVATE cuda_double_options cuda_double_driver
                        cuda_double_cublas${CUDAToolkit_VERSION_MAJOR})
  set_target_properties(bench_gpu PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../lib")
endif()
# Unlike an RPATH, a RUNPATH yields to LD_LIBRARY_PATH, and so to the test double.
target_link_options(bench_gpu PRIVATE LINKER:--enable-new-dtags)
