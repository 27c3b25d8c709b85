set(DEVMAT_CUDA_ARCHITECTURES "" CACHE STRING
    "Compute capabilities to build machine code for, such as 80;90. Empty: the usual cards. ptx: none")
set(DEVMAT_CUDA_FATBIN "" CACHE FILEPATH "The kernels from another platform's build of this source, with these settings")

# Compiles every .cu file here into one compressed fatbin, which the library `target` embeds. `wanted` is as
# DEVMAT_CUDA_ARCHITECTURES, and further arguments go to add_library. At most one call a folder.
function(devmat_kernel_library target wanted)
  # Machine code also runs on the later cards of its major version. A CUDA 12 driver may lack the better compression.
  if(CUDAToolkit_VERSION VERSION_LESS 13)
    set(usual 70 80 90)
    set(compression "")
  else()
    set(usual 75 80 90)
    set(compression --compress-mode=size)
  endif()
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND usual 100 120)
  endif()

  set(architectures ${wanted})
  if(NOT architectures OR architectures STREQUAL "ptx")
    set(architectures ${usual})
  endif()
  list(SORT architectures COMPARE NATURAL)
  list(GET architectures 0 oldest)

  # The PTX is for the oldest card, so the driver can compile it for any card that has no machine code here.
  set(codes -code=compute_${oldest})
  if(NOT wanted STREQUAL "ptx")
    list(TRANSFORM architectures PREPEND -code=sm_)
    list(APPEND codes ${architectures})
  endif()

  devmat_glob(kernels "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*.cu")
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
  set(warnings)
  if(DEVMAT_WERROR)
    set(warnings -Werror=all-warnings)
  endif()
  add_custom_command(OUTPUT "${fatbin}"
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -fatbin -std=c++20 --expt-relaxed-constexpr -arch=compute_${oldest} ${codes}
            --threads=0 -Xfatbin=-compress-all ${compression} -Wno-deprecated-gpu-targets ${warnings} ${include_directories}
            -MD -MF "${fatbin}.d" -o "${fatbin}" "${CMAKE_CURRENT_BINARY_DIR}/all.cu"
    DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/all.cu"
    DEPFILE "${fatbin}.d"
    COMMENT "Compiling the CUDA kernels of ${target}"
    VERBATIM)

  add_library(${target} ${ARGN} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fatbin.cpp")
  if(DEVMAT_CUDA_FATBIN)
    set(fatbin "${DEVMAT_CUDA_FATBIN}")
  endif()
  devmat_embed(${target} cuda_kernels "${fatbin}")
  target_compile_definitions(${target} PRIVATE DEVMAT_OLDEST_ARCHITECTURE=${oldest})
  target_link_libraries(${target} PUBLIC devmat_internal)
endfunction()

devmat_kernel_library(devmat_cuda_kernels "${DEVMAT_CUDA_ARCHITECTURES}" STATIC)
