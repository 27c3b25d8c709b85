# White-box tests of the thread pool and the GEMM. They need nothing above devmat_cpu_kernels, so scripts/neon.sh can
# cross-compile them.
if(CMAKE_CROSSCOMPILING)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
devmat_test_program(cpu SOURCES *.cpp USES devmat_cpu_kernels)
set_source_files_properties(gemm_check.cpp PROPERTIES COMPILE_OPTIONS -O1)  # the reference does the most arithmetic
add_test(NAME cpu COMMAND cpu_test)

get_property(vector_objects GLOBAL PROPERTY DEVMAT_VECTOR_OBJECTS)
if(vector_objects AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  # The AVX-512 sources again, on emulated/immintrin.h and in namespaces of their own.
  foreach(folder gemm/avx512 gemm/avx512bf16 quantized/avx512vnni)
    get_filename_component(isa ${folder} NAME)
    add_library(emulated_${isa} OBJECT "${PROJECT_SOURCE_DIR}/src/backend/cpu/${folder}/kernels.cpp")
    target_link_libraries(emulated_${isa} PRIVATE devmat_internal)
    target_include_directories(emulated_${isa} BEFORE PRIVATE emulated)
    target_compile_definitions(emulated_${isa} PRIVATE
      DEVMAT_ISA=${isa} avx512=emulated_avx512 avx512bf16=emulated_avx512bf16 avx512vnni=emulated_avx512vnni
      DEVMAT_INLINE=inline DEVMAT_LAMBDA=)
    target_compile_options(emulated_${isa} PRIVATE -O0 -g0 -fno-sanitize=all -Wno-psabi)
    target_sources(cpu_test PRIVATE $<TARGET_OBJECTS:emulated_${isa}>)
  endforeach()
endif()
if(vector_objects)
  add_test(NAME cpu.no_shared_vector_code
           COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DOBJECTS=${vector_objects}"
                   -P "${CMAKE_CURRENT_SOURCE_DIR}/no_shared_vector_code.cmake")
endif()
