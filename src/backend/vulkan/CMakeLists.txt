add_subdirectory(kernels)

# Only Vulkan's headers are used: the loader is opened at run time.
devmat_layer(vulkan SOURCES *.cpp driver/*.cpp ops/*.cpp USES devmat_core devmat_vulkan_kernels)
target_include_directories(devmat_vulkan SYSTEM PRIVATE "${DEVMAT_VULKAN_HEADERS}")
