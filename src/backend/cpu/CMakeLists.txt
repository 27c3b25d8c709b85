# The instruction sets of this architecture (isa.hpp lists them all), and each one's flags.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(isas portable avx2 avx512 avx512bf16)
  set(quantized_isas portable avx2 avx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(isas portable neon)
  set(quantized_isas portable neondot)
else()
  set(isas portable)
  set(quantized_isas portable)
endif()
set(flags_avx2 -mavx2 -mfma -mf16c)
set(flags_avx512 ${flags_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
set(flags_avx512bf16 ${flags_avx512} -mavx512bf16)
set(flags_avx512vnni ${flags_avx512} -mavx512vnni)
set(flags_neondot -march=armv8.2-a+dotprod)

# Compiles sources for one instruction set, with DEVMAT_ISA defined as its name, into the static library `target`.
#
# The linker keeps one copy of an inline function or a template instance, from any file. So such sources may use only
# functions that are always inlined, are in an unnamed namespace, or depend on a type that is. The test
# cpu.no_shared_vector_code checks every object that is built here.
function(devmat_isa_sources target isa)
  cmake_parse_arguments(ARG "" "NAME" "SOURCES;OPTIONS" ${ARGN})
  set(objects devmat_${ARG_NAME}_${isa})
  devmat_glob(sources ${ARG_SOURCES})
  add_library(${objects} OBJECT ${sources})
  target_link_libraries(${objects} PRIVATE devmat_internal)
  target_compile_definitions(${objects} PRIVATE DEVMAT_ISA=${isa})
  target_compile_options(${objects} PRIVATE ${flags_${isa}} ${ARG_OPTIONS})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  if(flags_${isa})
    set_property(GLOBAL APPEND PROPERTY DEVMAT_VECTOR_OBJECTS $<TARGET_OBJECTS:${objects}>)
  endif()
endfunction()

# The threads and the GEMM need only the core, so they can be cross-compiled and tested alone.
set(kernel_patterns isa.cpp thread_*.cpp caches.cpp)
devmat_layer(cpu_kernels SOURCES ${kernel_patterns} gemm/*.cpp quantized/*.cpp USES devmat_core)
foreach(isa ${isas})
  # Tiles stay in registers only when optimised, so the kernels are in every build type. Instrumenting unrolled code takes
  # minutes: the portable set runs the same templates, plain, under the sanitizers, and guard pages watch the others.
  set(options -O2)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Otherwise GCC leaves copies between registers in the innermost loops.
    list(APPEND options -fno-gcse -fno-forward-propagate -fira-region=all)
    # Where a kernel happens to fall in a cache line moves a small product's time by a tenth.
    list(APPEND options -falign-functions=64 -falign-loops=64)
  endif()
  if(NOT isa STREQUAL "portable")
    list(APPEND options -fno-sanitize=all -g0)
  elseif(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    set(options -O0 -DDEVMAT_INLINE=inline)
  endif()
  devmat_isa_sources(devmat_cpu_kernels ${isa} NAME gemm SOURCES gemm/${isa}/*.cpp OPTIONS ${options})
endforeach()
foreach(isa ${quantized_isas})
  set(options -O2 -ftree-vectorize -fno-trapping-math -fno-strict-aliasing -g0 -fno-sanitize=all)
  if(isa STREQUAL "portable" AND CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    set(options -O0 -DDEVMAT_INLINE=inline -DDEVMAT_LAMBDA=)
  endif()
  devmat_isa_sources(devmat_cpu_kernels ${isa} NAME quantized SOURCES quantized/${isa}/*.cpp OPTIONS ${options})
endforeach()

devmat_glob(backend_sources *.cpp)
devmat_glob(kernel_sources ${kernel_patterns})
list(REMOVE_ITEM backend_sources ${kernel_sources})
if(backend_sources)
  devmat_layer(cpu SOURCES ${backend_sources} ops/*.cpp ops/philox.c loops/*.cpp attention/*.cpp USES devmat_cpu_kernels)
  target_link_libraries(devmat_cpu PRIVATE devmat_random123)

  # Nothing reads errno or traps on a float exception, and caring for either keeps a loop from being vectorised.
  set(loop_options -fno-math-errno -fno-trapping-math)
  target_compile_options(devmat_cpu PRIVATE ${loop_options})
  list(REMOVE_ITEM isas neon avx512bf16)  # they would add nothing to portable and avx512
  foreach(isa ${isas})
    devmat_isa_sources(devmat_cpu ${isa} NAME loops SOURCES loops/vector/*.cpp
                       OPTIONS -O3 -ffp-contract=fast ${loop_options})
  endforeach()
endif()
