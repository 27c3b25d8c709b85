# The Vulkan back end on lavapipe, Mesa's software driver, under the validation layers. See README.md.
if(NOT DEVMAT_WITH_VULKAN OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR CMAKE_CROSSCOMPILING)
  return()
endif()

find_library(DEVMAT_VULKAN_LOADER libvulkan.so.1)
find_file(DEVMAT_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATHS /usr/share/vulkan/icd.d)
if(NOT DEVMAT_VULKAN_LOADER OR NOT DEVMAT_LAVAPIPE)
  add_test(NAME vulkan COMMAND "${CMAKE_COMMAND}" -E echo "SKIPPED: install mesa-vulkan-drivers")
  set_tests_properties(vulkan PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
  return()
endif()

set(folder "${PROJECT_BINARY_DIR}/vulkan_loader")
add_library(vulkan_loader MODULE loader/loader.cpp)
set_target_properties(vulkan_loader PROPERTIES OUTPUT_NAME vulkan SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY "${folder}"
                      CXX_VISIBILITY_PRESET default)
target_include_directories(vulkan_loader SYSTEM PRIVATE "${DEVMAT_VULKAN_HEADERS}")
target_compile_definitions(vulkan_loader PRIVATE REAL_LOADER="${DEVMAT_VULKAN_LOADER}")
target_link_libraries(vulkan_loader PRIVATE devmat_warnings ${CMAKE_DL_LIBS})

# `run COMMAND...` in that folder makes gpu:0 lavapipe. run-newer uses conda-forge's, which has cooperative matrices.
set(driver "${DEVMAT_LAVAPIPE}")
set(more "")
configure_file(run.in "${folder}/run" @ONLY)
set(newer "${PROJECT_SOURCE_DIR}/.deps/vulkan")
file(GLOB driver "${newer}/share/vulkan/icd.d/lvp_icd*.json")
if(driver)
  # By its bare name, the loader would find Debian's layer.
  file(READ "${newer}/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json" manifest)
  string(REPLACE "\"libVkLayer" "\"${newer}/lib/libVkLayer" manifest "${manifest}")
  file(WRITE "${folder}/newer/validation.json" "${manifest}")
  set(more "VK_LAYER_PATH='${folder}/newer' LD_PRELOAD='${newer}/lib/libstdc++.so.6'")
  configure_file(run.in "${folder}/run-newer" @ONLY)
endif()

devmat_test_program(vulkan SOURCES *.cpp USES devmat_test_support)
add_dependencies(vulkan_test vulkan_loader)

# The other suites spend minutes in the driver's compiler, so ./dev vulkan runs them.
add_test(NAME vulkan COMMAND "${folder}/run" $<TARGET_FILE:vulkan_test> --gtest_filter=-Kernels.*)
set_tests_properties(vulkan PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/cuda_double")
