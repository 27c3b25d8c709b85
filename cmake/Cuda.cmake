# Finds nvcc and CUDA's headers, in a toolkit or else in NVIDIA's wheels, and downloads nothing. Sets DEVMAT_WITH_CUDA,
# and those of FindCUDAToolkit's variables that we use.

# Sets `variable` to the wheels' folders: ./dev's own, then those that Python can import, as in pip's build environment.
function(devmat_cuda_wheel_folders variable)
  set(folders "${PROJECT_SOURCE_DIR}/.deps/cuda")
  if(NOT Python_EXECUTABLE)
    find_program(Python_EXECUTABLE NAMES python3 python NAMES_PER_DIR NO_CACHE)
  endif()
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import sys; print(*filter(None, sys.path), sep=';')"
                  OUTPUT_VARIABLE python_path OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  list(APPEND folders ${python_path})
  list(TRANSFORM folders APPEND /nvidia/cu13)
  set(${variable} ${folders} PARENT_SCOPE)
endfunction()

# FindCUDAToolkit refuses the wheels, which have no libcudart.so.
function(devmat_find_cuda_wheels)
  devmat_cuda_wheel_folders(folders)
  foreach(folder ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} ${folders})
    execute_process(COMMAND "${folder}/bin/nvcc" --version OUTPUT_VARIABLE version ERROR_QUIET)
    if(EXISTS "${folder}/include/cuda.h" AND EXISTS "${folder}/include/nv/target"
       AND version MATCHES " V((1[2-9]|[2-9][0-9])\\.[0-9.]+)")
      set(CUDAToolkit_VERSION ${CMAKE_MATCH_1} PARENT_SCOPE)
      set(CUDAToolkit_VERSION_MAJOR ${CMAKE_MATCH_2} PARENT_SCOPE)
      set(CUDAToolkit_NVCC_EXECUTABLE "${folder}/bin/nvcc" PARENT_SCOPE)
      set(CUDAToolkit_INCLUDE_DIRS "${folder}/include" PARENT_SCOPE)
      set(CUDAToolkit_LIBRARY_DIR "${folder}/lib" PARENT_SCOPE)
      set(DEVMAT_WITH_CUDA ON PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

set(DEVMAT_WITH_CUDA OFF)
if(DEVMAT_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(DEVMAT_WITH_CUDA ON)
  else()
    devmat_find_cuda_wheels()
  endif()
endif()

string(TOUPPER "${DEVMAT_CUDA}" wanted)
string(CONCAT cures "Install the CUDA toolkit, 12 or later (CUDAToolkit_ROOT can name its folder), or NVIDIA's wheels:\n"
       "  python3 -m pip install -r ${PROJECT_SOURCE_DIR}/scripts/cuda-requirements.txt\n"
       "-DDEVMAT_CUDA=OFF asks for a library without GPUs.")
if(DEVMAT_WITH_CUDA)
  message(STATUS "devmat: building the CUDA back end with CUDA ${CUDAToolkit_VERSION} (${CUDAToolkit_NVCC_EXECUTABLE})")
elseif(NOT DEVMAT_CUDA OR (wanted STREQUAL "AUTO" AND APPLE))
  message(STATUS "devmat: building for the CPU only")
elseif(NOT wanted STREQUAL "AUTO")
  message(FATAL_ERROR "devmat: DEVMAT_CUDA is ${DEVMAT_CUDA}, but no CUDA compiler was found.\n${cures}")
elseif(CUDAToolkit_ROOT)
  message(FATAL_ERROR "devmat: CUDAToolkit_ROOT is ${CUDAToolkit_ROOT}, but no CUDA compiler was found.\n${cures}")
else()
  message(WARNING "devmat: building for the CPU only, because no CUDA compiler was found.\n${cures}")
endif()
