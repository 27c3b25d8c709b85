# Compiles the library's kernels for an H100, and fails if a kernel spills registers to local memory.
execute_process(COMMAND "${NVCC}" -cubin -arch=sm_90 -std=c++20 --expt-relaxed-constexpr -Xptxas=-v ${INCLUDES}
                        -o "${OUTPUT}" "${SOURCE}"
                RESULT_VARIABLE failed ERROR_VARIABLE report OUTPUT_VARIABLE report)
if(failed OR NOT report MATCHES "bytes spill stores")
  message(FATAL_ERROR "${report}")
endif()
string(REGEX MATCHALL "Function properties for [^\n]*\n[^\n]* [1-9][0-9]* bytes spill stores" spills "${report}")
if(spills)
  message(FATAL_ERROR "${spills}")
endif()
