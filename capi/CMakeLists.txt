devmat_glob(sources *.cpp)
add_library(devmat SHARED ${sources})
add_library(devmat::devmat ALIAS devmat)
target_include_directories(devmat PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(devmat PRIVATE devmat_nn)
target_compile_definitions(devmat PRIVATE DEVMAT_VERSION_TEXT="${PROJECT_VERSION}")

# The interface only grows, so the SONAME never changes.
set_target_properties(devmat PROPERTIES VERSION 1.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH} SOVERSION 1)
devmat_name_dll(devmat)
if(NOT APPLE AND NOT WIN32)
  set(version_script "${CMAKE_CURRENT_SOURCE_DIR}/devmat.map")
  set_target_properties(devmat PROPERTIES LINK_DEPENDS "${version_script}")
  # nodelete: our threads and fork handlers must outlive a dlclose.
  target_link_options(devmat PRIVATE
    "LINKER:--version-script=${version_script}" LINKER:-z,nodelete LINKER:--gc-sections)
endif()
