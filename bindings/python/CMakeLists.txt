# The extension, and the whole package in <build>/python/devmat, laid out as in the wheel.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 2.15 CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "DEVMAT_BUILD_PYTHON needs nanobind 2.15 or later: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

set(package "${PROJECT_BINARY_DIR}/python/devmat")

devmat_glob(sources src/*.cpp)
nanobind_add_module(devmat_python_core STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE PROTECT_STACK ${sources})
get_target_property(nanobind_library devmat_python_core LINK_LIBRARIES) # its name varies between versions
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
target_link_libraries(devmat_python_core PRIVATE devmat::devmat devmat_warnings)
set_target_properties(devmat_python_core PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}"
                      INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/lib")
# Only the operators are worth the time that full optimisation takes.
target_compile_options(devmat_python_core PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_compile_options(${nanobind_library} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
set_source_files_properties(src/operators.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 misjudges nanobind's conversion of a std::optional<bool>.
  set_source_files_properties(src/exchange.cpp PROPERTIES COMPILE_OPTIONS -Wno-maybe-uninitialized)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # A process has one libstdc++, the first that is loaded, and conda's PyTorch needs conda's. With the older kind of
  # RPATH, the interpreter's folders are searched too. A wheel avoids the question by holding its own.
  target_link_options(devmat_python_core PRIVATE LINKER:--disable-new-dtags LINKER:--exclude-libs,ALL)
  if(SKBUILD)
    include(CheckLinkerFlag)
    check_linker_flag(CXX -static-libstdc++ DEVMAT_HAS_STATIC_LIBSTDCXX)
  endif()
  if(DEVMAT_HAS_STATIC_LIBSTDCXX)
    set_property(TARGET devmat devmat_python_core APPEND PROPERTY LINK_OPTIONS -static-libstdc++)
    if(TARGET devmat_blas)
      target_link_options(devmat_blas PRIVATE -static-libstdc++)
    endif()
  endif()
endif()

# Links, so that an edit needs no build.
devmat_glob(modules devmat/*.py devmat/*.pyi devmat/py.typed)
file(MAKE_DIRECTORY "${package}/bin")
foreach(module ${modules})
  get_filename_component(name "${module}" NAME)
  file(CREATE_LINK "${module}" "${package}/${name}" SYMBOLIC)
endforeach()

add_custom_target(devmat_python ALL DEPENDS devmat_python_core)
if(TARGET devmat_cli)
  add_dependencies(devmat_python devmat_cli)
  file(CREATE_LINK "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/devmat" "${package}/bin/devmat" SYMBOLIC)
endif()

if(SKBUILD)
  install(TARGETS devmat_python_core LIBRARY DESTINATION devmat COMPONENT python)
  install(TARGETS devmat_cli RUNTIME DESTINATION devmat/bin COMPONENT python)
  # A wheel cannot hold links, so the file takes the name that the loader asks for.
  install(PROGRAMS $<TARGET_FILE:devmat> RENAME $<TARGET_SONAME_FILE_NAME:devmat> DESTINATION devmat/lib
          COMPONENT python)
  if(TARGET devmat_blas)
    install(TARGETS devmat_blas LIBRARY DESTINATION devmat/lib COMPONENT python NAMELINK_SKIP)
  endif()
endif()
