# Every path is relative to the prefix, so an install can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS devmat EXPORT devmat)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/devmat" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" "${PROJECT_SOURCE_DIR}/THIRD_PARTY_NOTICES"
        DESTINATION "${CMAKE_INSTALL_DOCDIR}")

if(TARGET devmat_static)
  install(TARGETS devmat_static EXPORT devmat)
  set(static_package devmat-static)
endif()

if(TARGET devmat_blas)
  install(TARGETS devmat_blas EXPORT devmat LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()

if(TARGET devmat_cli)
  file(RELATIVE_PATH to_library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(devmat_cli PROPERTIES INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${to_library}")
  install(TARGETS devmat_cli RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}")
endif()

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/devmat")
install(EXPORT devmat NAMESPACE devmat:: FILE devmat-config.cmake DESTINATION "${package_folder}")
# The interface only grows, so a later version serves for any earlier one.
write_basic_package_version_file("${PROJECT_BINARY_DIR}/devmat-config-version.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/devmat-config-version.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
foreach(name devmat devmat-rpath ${static_package})
  configure_file("${CMAKE_CURRENT_LIST_DIR}/${name}.pc.in" "${PROJECT_BINARY_DIR}/${name}.pc" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()

# As source, since each compiler has its own form of a Fortran module, and a project its own JDK or .NET.
foreach(language csharp fortran java)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/bindings/${language}" DESTINATION "${CMAKE_INSTALL_DATADIR}/devmat")
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  else()
    set(CPACK_GENERATOR TGZ DEB)
  endif()
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The devmat maintainers")
  set(CPACK_PACKAGE_FILE_NAME "devmat-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  if(NOT CPACK_DEBIAN_PACKAGE_DEPENDS)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  endif()
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
  endif()
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
