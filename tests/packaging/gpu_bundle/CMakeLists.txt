# What only the GPU bundle needs. The target `gpu_bundle` builds all that scripts/gpu-bundle.sh copies.
if(NOT TARGET cuda_double OR NOT TARGET devmat_python OR NOT TARGET devmat_cli OR NOT TARGET example_own_kernel)
  return()
endif()

# This build may have only PTX, which a driver would compile in every process. An object on the link line keeps the
# archive devmat_cuda_kernels out, so all the other objects serve again.
devmat_kernel_library(bundle_kernels "" OBJECT EXCLUDE_FROM_ALL)
set_target_properties(bundle_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(bundle_library SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:devmat>)
set_target_properties(bundle_library PROPERTIES OUTPUT_NAME devmat SOVERSION 1 LINKER_LANGUAGE CXX
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(bundle_library PRIVATE bundle_kernels $<TARGET_PROPERTY:devmat,LINK_LIBRARIES>)
target_link_options(bundle_library PRIVATE $<TARGET_PROPERTY:devmat,LINK_OPTIONS>)
add_dependencies(bundle_library devmat)

add_executable(main_job EXCLUDE_FROM_ALL main_job.cpp cublas_calls.cpp)
target_include_directories(main_job PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(main_job SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(main_job PRIVATE -O2)
target_link_libraries(main_job PRIVATE devmat::devmat devmat_warnings ${CMAKE_DL_LIBS})

add_executable(one_rank_group EXCLUDE_FROM_ALL one_rank_group.cpp)
target_compile_options(one_rank_group PRIVATE -O0)
target_link_libraries(one_rank_group PRIVATE bundle_kernels devmat_ops)
target_link_options(one_rank_group PRIVATE LINKER:--gc-sections)

add_custom_target(gpu_bundle)
add_dependencies(gpu_bundle bundle_library main_job one_rank_group cuda_double devmat_cli devmat_python bench_gpu
                 conformance_test cuda_test dist_test process_test reliability_test example_own_kernel)
if(TARGET bench_vulkan AND TARGET vulkan_test)
  add_dependencies(gpu_bundle bench_vulkan vulkan_test)
endif()
