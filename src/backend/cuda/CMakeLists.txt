add_subdirectory(kernels)

# Only NVIDIA's headers are used: its libraries are opened at run time.
devmat_layer(cuda SOURCES *.cpp blas/*.cpp driver/*.cpp nccl/*.cpp ops/*.cpp USES devmat_core devmat_cuda_kernels)
target_include_directories(devmat_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
