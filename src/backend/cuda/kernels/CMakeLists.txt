# Every .cu file here goes into one compressed fatbin, which devmat_cuda_kernels embeds.
set(DEVMAT_CUDA_ARCHITECTURES "" CACHE STRING
    "Compute capabilities to build machine code for, such as 80;90. Empty: the usual cards. ptx: none")

set(usual 75 80 86 90)
if(CUDAToolkit_VERSION VERSION_LESS 13)
  list(PREPEND usual 70)
endif()
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND usual 100 120)
endif()

set(architectures ${DEVMAT_CUDA_ARCHITECTURES})
if(NOT architectures OR architectures STREQUAL "ptx")
  set(architectures ${usual})
endif()
list(SORT architectures COMPARE NATURAL)
list(GET architectures 0 oldest)

# The PTX is for the oldest card, so the driver can compile it for any card that has no machine code here.
set(codes -code=compute_${oldest})
if(NOT DEVMAT_CUDA_ARCHITECTURES STREQUAL "ptx")
  list(TRANSFORM architectures PREPEND -code=sm_)
  list(APPEND codes ${architectures})
endif()

devmat_glob(kernels *.cu)
list(TRANSFORM kernels REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" includes ${kernels})
file(CONFIGURE OUTPUT all.cu CONTENT "${includes}")

set(fatbin "${CMAKE_CURRENT_BINARY_DIR}/kernels.fatbin")
set(include_directories "${PROJECT_SOURCE_DIR}/src")
if(TARGET devmat_random123)
  get_target_property(random123 devmat_random123 INTERFACE_INCLUDE_DIRECTORIES)
  # Naming a standard directory again would break the C++ library's #include_next.
  list(REMOVE_ITEM random123 ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(APPEND include_directories ${random123})
endif()
list(TRANSFORM include_directories PREPEND -I)
if(DEVMAT_WERROR)
  set(warnings -Werror=all-warnings)
endif()
add_custom_command(OUTPUT "${fatbin}"
  COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -fatbin -std=c++20 --expt-relaxed-constexpr -arch=compute_${oldest} ${codes}
          --threads=0 -Xfatbin=-compress-all -Wno-deprecated-gpu-targets ${warnings} ${include_directories}
          -MD -MF "${fatbin}.d" -o "${fatbin}" "${CMAKE_CURRENT_BINARY_DIR}/all.cu"
  DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/all.cu"
  DEPFILE "${fatbin}.d"
  COMMENT "Compiling the CUDA kernels"
  VERBATIM)

add_library(devmat_cuda_kernels STATIC fatbin.cpp "${fatbin}")
set_source_files_properties(fatbin.cpp PROPERTIES OBJECT_DEPENDS "${fatbin}")
target_compile_definitions(devmat_cuda_kernels PRIVATE DEVMAT_FATBIN_PATH="${fatbin}"
                           DEVMAT_OLDEST_ARCHITECTURE=${oldest})
target_link_libraries(devmat_cuda_kernels PUBLIC devmat_internal)
