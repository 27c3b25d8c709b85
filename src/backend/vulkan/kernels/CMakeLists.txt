# Writes the codes of the core's lists as GLSL macros: X(kGeluTanh, ..., GELU_TANH, 10) gives UNARY_GELU_TANH.
file(GLOB_RECURSE headers "${PROJECT_SOURCE_DIR}/src/core/*.hpp")
set(lists "")
foreach(header ${headers})
  file(READ "${header}" text)
  string(REPLACE "\\\n" " " text "${text}")
  string(REGEX MATCHALL "#define DEVMAT_[A-Z_]+\\(X\\)[^\n]*" found "${text}")
  if(found)
    list(APPEND lists ${found})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  endif()
endforeach()
set(codes "")
foreach(pair DTYPE=[A-Z_]*DTYPES UNARY=UNARY_OPS BINARY=BINARY_OPS REDUCE=REDUCE_OPS ACTIVATION=ACTIVATIONS
             DERIVATIVE=DERIVATIVES LOSS=LOSSES FORMAT=BLOCK_FORMATS)
  string(REGEX MATCH "(.*)=(.*)" pair "${pair}")
  set(prefix ${CMAKE_MATCH_1})
  string(REGEX MATCHALL "#define DEVMAT_${CMAKE_MATCH_2}\\(X\\)[^;]*" lines "${lists}")
  string(REGEX MATCHALL "[A-Z][A-Z0-9_]*, [0-9]+[,)]" entries "${lines}")
  list(TRANSFORM entries REPLACE "(.*), ([0-9]+)." "#define ${prefix}_\\1 \\2\n")
  string(JOIN "" codes "${codes}" ${entries})
endforeach()
file(CONFIGURE OUTPUT codes.glsl CONTENT "${codes}")

set(enumerator_float32 kFloat32)
set(enumerator_float64 kFloat64)
set(enumerator_integer kInteger)
set(enumerator_cooperative kCooperative)
set(known "float32|float64|integer")
file(CONFIGURE OUTPUT probe.comp CONTENT "#version 460\n#extension GL_KHR_cooperative_matrix : require\nvoid main() {}\n")
execute_process(COMMAND "${DEVMAT_GLSLC}" --target-env=vulkan1.2 -c probe.comp WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
                RESULT_VARIABLE too_old OUTPUT_QUIET ERROR_QUIET)
if(NOT too_old)
  string(APPEND known "|cooperative")
  set(optimise -O)  # an older one's optimiser crashes on these kernels, and the driver optimises in any case
endif()

devmat_glob(shaders *.comp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shaders})
foreach(source ${shaders})
  get_filename_component(shader "${source}" NAME_WE)
  file(STRINGS "${source}" variants REGEX "^// Variants: ")
  string(REGEX MATCHALL "${known}" variants "${variants}")
  foreach(variant ${variants})
    string(TOUPPER ${variant} macro)
    set(words "${CMAKE_CURRENT_BINARY_DIR}/${shader}_${variant}.inc")
    add_custom_command(OUTPUT "${words}"
      COMMAND "${DEVMAT_GLSLC}" --target-env=vulkan1.2 ${optimise} -Werror -mfmt=c -D${macro}
              -I "${CMAKE_CURRENT_BINARY_DIR}" -MD -MF "${words}.d" -o "${words}" "${source}"
      DEPENDS "${source}"
      DEPFILE "${words}.d"
      COMMENT "Compiling the Vulkan kernel ${shader} for ${variant}"
      VERBATIM)
    list(APPEND outputs "${words}")
    string(APPEND cases "  if (shader == \"${shader}\" && variant == Variant::${enumerator_${variant}}) {\n"
                        "    static constexpr uint32_t kWords[] =\n#include \"${shader}_${variant}.inc\"\n"
                        "        ;\n    return kWords;\n  }\n")
  endforeach()
endforeach()
configure_file(spirv.cpp.in spirv.cpp @ONLY)

add_library(devmat_vulkan_kernels STATIC "${CMAKE_CURRENT_BINARY_DIR}/spirv.cpp" ${outputs})
set_target_properties(devmat_vulkan_kernels PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(devmat_vulkan_kernels PRIVATE devmat_internal)
