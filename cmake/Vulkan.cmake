# Finds glslc and Vulkan's headers, and downloads nothing. Sets DEVMAT_WITH_VULKAN, and DEVMAT_VULKAN_HEADERS.
set(DEVMAT_WITH_VULKAN OFF)
if(NOT DEVMAT_VULKAN)
  return()
endif()

# Neither depends on the target, so a cross-compiler uses this machine's.
set(roots "${PROJECT_SOURCE_DIR}/.deps/vulkan" $ENV{VULKAN_SDK})
find_program(DEVMAT_GLSLC glslc HINTS ${roots} PATH_SUFFIXES bin NO_CMAKE_FIND_ROOT_PATH)
find_path(DEVMAT_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS ${roots} PATHS /usr PATH_SUFFIXES include
          NO_CMAKE_FIND_ROOT_PATH)
set(version "")
if(DEVMAT_VULKAN_INCLUDE_DIR)
  file(STRINGS "${DEVMAT_VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h" version REGEX "define VK_KHR_portability_enumeration ")
endif()

string(TOUPPER "${DEVMAT_VULKAN}" wanted)
set(cure "Install glslc and Vulkan's headers, 1.3.208 or later (Debian: glslc, libvulkan-dev).")
if(DEVMAT_GLSLC AND version)
  set(DEVMAT_WITH_VULKAN ON)
  # A folder of their own, so that their neighbours do not hide the target's system headers.
  set(DEVMAT_VULKAN_HEADERS "${PROJECT_BINARY_DIR}/vulkan_headers")
  file(COPY "${DEVMAT_VULKAN_INCLUDE_DIR}/vulkan" DESTINATION "${DEVMAT_VULKAN_HEADERS}" FILES_MATCHING PATTERN "*.h")
  if(EXISTS "${DEVMAT_VULKAN_INCLUDE_DIR}/vk_video")
    file(COPY "${DEVMAT_VULKAN_INCLUDE_DIR}/vk_video" DESTINATION "${DEVMAT_VULKAN_HEADERS}")
  endif()
  message(STATUS "devmat: building the Vulkan back end with ${DEVMAT_GLSLC}")
elseif(wanted STREQUAL "AUTO")
  message(STATUS "devmat: leaving Vulkan out. ${cure}")
else()
  message(FATAL_ERROR "devmat: DEVMAT_VULKAN is ${DEVMAT_VULKAN}, but its tools were not found. ${cure}")
endif()
