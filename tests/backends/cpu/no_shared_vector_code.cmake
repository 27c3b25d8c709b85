# Fails if an object compiled for a vector instruction set defines a weak function. The linker could pick that copy for
# callers on a processor without the set.
execute_process(COMMAND "${NM}" --defined-only --demangle --print-file-name ${OBJECTS}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES " T ")
  message(FATAL_ERROR "found no functions in ${OBJECTS}")
endif()
string(REGEX MATCHALL "[^\n]* W [^\n]*" weak "${symbols}")
list(FILTER weak EXCLUDE REGEX "__clang_call_terminate")
if(weak)
  list(JOIN weak "\n" lines)
  message(FATAL_ERROR "make these always inlined, or give them internal linkage:\n${lines}")
endif()
