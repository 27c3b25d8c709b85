# Each C file is one program, example_<name>; a folder with a CMakeLists.txt builds itself.
devmat_glob(programs *.c)
find_package(ZLIB QUIET)
if(NOT ZLIB_FOUND)
  message(STATUS "devmat: leaving out the Fashion-MNIST example, which needs zlib")
  list(FILTER programs EXCLUDE REGEX "fashion_mnist")
endif()
foreach(source ${programs})
  get_filename_component(name "${source}" NAME_WE)
  add_executable(example_${name} "${source}")
  target_link_libraries(example_${name} PRIVATE devmat::devmat devmat_warnings Threads::Threads m)
endforeach()
if(ZLIB_FOUND)
  target_link_libraries(example_fashion_mnist PRIVATE ZLIB::ZLIB)
endif()

add_executable(example_multiply_cpp multiply.cpp)
target_link_libraries(example_multiply_cpp PRIVATE devmat::devmat devmat_warnings)

add_executable(example_generate generate.cpp)
target_link_libraries(example_generate PRIVATE devmat::devmat devmat_warnings)

devmat_glob(projects */CMakeLists.txt)
foreach(project ${projects})
  get_filename_component(folder "${project}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()

# nvcc compiles the one CUDA file, which spares the project CMake's CUDA language and its checks.
find_library(DEVMAT_CUDA_RUNTIME cudart_static HINTS "${CUDAToolkit_LIBRARY_DIR}" NO_CACHE)
if(DEVMAT_WITH_CUDA AND DEVMAT_CUDA_RUNTIME)
  add_custom_command(OUTPUT own_kernel.o
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -c -std=c++17 -Xcompiler=-fPIC -Wno-deprecated-gpu-targets
            "-I${PROJECT_SOURCE_DIR}/include" -o own_kernel.o "${CMAKE_CURRENT_SOURCE_DIR}/own_kernel.cu"
    DEPENDS own_kernel.cu VERBATIM)
  add_executable(example_own_kernel own_kernel.o)
  set_target_properties(example_own_kernel PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(example_own_kernel PRIVATE devmat::devmat "${DEVMAT_CUDA_RUNTIME}" Threads::Threads rt
                        ${CMAKE_DL_LIBS})
endif()
