# Stand-ins for NVIDIA's libraries, found only through LD_LIBRARY_PATH. The target `cuda_double` builds them all.
if(NOT TARGET devmat_cuda_kernels OR NOT (WIN32 OR (CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)))
  return()
endif()

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/cuda_double")
add_custom_target(cuda_double)
if(WIN32)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
  add_compile_definitions(WIN32_LEAN_AND_MEAN)
  add_compile_options(-Wno-attributes)  # ELF's visibility, and nvml.h's dllimport on what we define
endif()

add_library(cuda_double_options INTERFACE)
# include/ hides cuBLAS's real headers, so the double builds the same way with them and without.
target_include_directories(cuda_double_options INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}" include)
target_include_directories(cuda_double_options SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuda_double_options INTERFACE devmat_warnings Threads::Threads)

# Builds lib<name>.so.<version>, or <dll>.dll. Entry points do little, so they are compiled quickly rather than well.
function(cuda_double_library target name version dll)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  devmat_glob(sources ${ARG_SOURCES})
  add_library(${target} SHARED ${sources})
  if(WIN32)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${dll} PREFIX "")
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,libwinpthread.a:libpthread.a:libgcc_eh.a)
  else()
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX ".so${version}")
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  endif()
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
  target_compile_options(${target} PRIVATE -O1)
  target_link_libraries(${target} PRIVATE cuda_double_options ${ARG_USES})
  add_dependencies(cuda_double ${target})
endfunction()

cuda_double_library(cuda_double_core cuda_double "" cuda_double SOURCES core/*.cpp)

# The kernels, compiled for the host. A misaligned access traps, as it does on a GPU. ThreadSanitizer cannot follow
# the fibers, and has nothing to find there: one kernel runs at a time.
devmat_glob(kernels "${PROJECT_SOURCE_DIR}/src/backend/cuda/kernels/*.cu" selftest/*.cu)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS
  "-xc++;-include;${CMAKE_CURRENT_SOURCE_DIR}/prelude.hpp;-fsanitize=alignment;-fsanitize-undefined-trap-on-error")
add_library(cuda_double_kernels OBJECT ${kernels} driver/threads/fiber.cpp driver/threads/threads.cpp)
target_compile_options(cuda_double_kernels PRIVATE -O2 -fno-strict-aliasing -fno-sanitize=thread -Wno-unknown-pragmas
                       $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-fcf-protection=none>)
target_link_libraries(cuda_double_kernels PRIVATE devmat_internal cuda_double_options
                      $<TARGET_NAME_IF_EXISTS:devmat_random123>)
cuda_double_library(cuda_double_driver cuda .1 nvcuda SOURCES driver/*.cpp USES cuda_double_core cuda_double_kernels)

add_library(cuda_double_product OBJECT cublas/product.cpp cublas/reference.cpp)
target_link_libraries(cuda_double_product PRIVATE cuda_double_options)
set_source_files_properties(cublas/reference.cpp PROPERTIES COMPILE_OPTIONS -O3)
add_library(cuda_double_blas OBJECT cublas/cublas.cpp)
add_library(cuda_double_lt OBJECT cublas/lt.cpp)
foreach(target cuda_double_blas cuda_double_lt)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
  target_compile_options(${target} PRIVATE -O1)
  target_link_libraries(${target} PRIVATE cuda_double_options)
endforeach()
foreach(major 12 13)
  set(shared SOURCES cublas/version.cpp USES cuda_double_core cuda_double_product)
  cuda_double_library(cuda_double_cublasLt${major} cublasLt .${major} cublasLt64_${major} ${shared} cuda_double_lt)
  cuda_double_library(cuda_double_cublas${major} cublas .${major} cublas64_${major} ${shared} cuda_double_blas
                      cuda_double_cublasLt${major})
  # As in the real one, its handle also finds Lt's symbols, and they carry a version for programs that link them.
  target_link_options(cuda_double_cublas${major} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--no-as-needed,--default-symver>)
  target_compile_definitions(cuda_double_cublasLt${major} PRIVATE CUDA_DOUBLE_CUBLAS_MAJOR=${major})
  target_compile_definitions(cuda_double_cublas${major} PRIVATE CUDA_DOUBLE_CUBLAS_MAJOR=${major})
endforeach()

# Some toolkits lack nvml.h; NVIDIA's wheel nvidia-nvml-dev has it.
file(GLOB wheel_headers "${PROJECT_SOURCE_DIR}/.deps/nvml/nvidia/*/include")
find_path(DEVMAT_NVML_INCLUDE_DIR nvml.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV DEVMAT_NVML_INCLUDE_DIR ${wheel_headers}
          NO_CMAKE_FIND_ROOT_PATH)
if(DEVMAT_NVML_INCLUDE_DIR)
  cuda_double_library(cuda_double_nvml nvidia-ml .1 nvml SOURCES nvml/*.cpp USES cuda_double_core)
  target_include_directories(cuda_double_nvml SYSTEM PRIVATE "${DEVMAT_NVML_INCLUDE_DIR}")
  # devmat declares NVML's functions itself, with the same layout but other type names.
  target_compile_options(cuda_double_nvml PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
else()
  message(STATUS "devmat: no nvml.h, so the test double has no NVML and the tests that need it will skip "
                 "(pip install --target .deps/nvml nvidia-nvml-dev)")
endif()

# The rest serves suites that run only natively.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_library(cuda_double_hide MODULE hide/hide.cpp)
set_target_properties(cuda_double_hide PROPERTIES CXX_VISIBILITY_PRESET default)
target_compile_options(cuda_double_hide PRIVATE -ffreestanding -fno-exceptions -fno-stack-protector -fno-sanitize=all)
target_link_options(cuda_double_hide PRIVATE -nostdlib -fno-sanitize=all)
target_link_libraries(cuda_double_hide PRIVATE devmat_warnings)
add_dependencies(cuda_double cuda_double_hide)

# Nor do toolkits have nccl.h, but the wheel nvidia-nccl-cu13 (or -cu12) does.
file(GLOB wheel_headers "${PROJECT_SOURCE_DIR}/.deps/nccl/nvidia/nccl/include")
find_path(DEVMAT_NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${wheel_headers})
if(DEVMAT_NCCL_INCLUDE_DIR)
  cuda_double_library(cuda_double_nccl nccl .2 nccl SOURCES nccl/*.cpp USES cuda_double_core)
  target_include_directories(cuda_double_nccl SYSTEM PRIVATE "${DEVMAT_NCCL_INCLUDE_DIR}")
  target_compile_options(cuda_double_nccl PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
else()
  message(STATUS "devmat: no nccl.h, so the test double has no NCCL and the tests that need it will skip "
                 "(pip install --no-deps --target .deps/nccl nvidia-nccl-cu${CUDAToolkit_VERSION_MAJOR})")
endif()

string(REGEX REPLACE "^1[4-9]$" 13 selftest_major ${CUDAToolkit_VERSION_MAJOR})
devmat_test_program(cuda_double SOURCES selftest/*.cpp USES cuda_double_options cuda_double_driver
                    cuda_double_cublas${selftest_major} devmat_cuda_kernels devmat_internal)
add_test(NAME cuda_double COMMAND cuda_double_test)
set_tests_properties(cuda_double PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")

devmat_test_program(cublas_declarations SOURCES declarations/*.cpp USES devmat_internal)
target_include_directories(cublas_declarations_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
add_test(NAME cuda.cublas_declarations COMMAND cublas_declarations_test)
set_tests_properties(cuda.cublas_declarations PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
