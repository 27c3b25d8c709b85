# Makes libdevmat.a: one object that holds all of the library, with zlib and the C++ runtime, and whose only global
# symbols are the interface's. So a C compiler can link it, and nothing in it clashes with the program's own libraries.

execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libstdc++.a
                OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
set(possible OFF)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND EXISTS "${runtime}"
   AND NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION AND NOT CMAKE_CXX_FLAGS MATCHES "-flto")
  set(possible ON)
endif()
if(PROJECT_IS_TOP_LEVEL)
  option(DEVMAT_BUILD_STATIC "Build libdevmat.a too" ${possible})
endif()
if(NOT DEVMAT_BUILD_STATIC)
  return()
elseif(NOT possible)
  message(FATAL_ERROR "devmat: DEVMAT_BUILD_STATIC needs Linux, GCC with libstdc++.a, and no link-time optimisation")
endif()

# Adds to `archives` the static libraries that `target` links, at any depth.
function(devmat_collect_archives target)
  get_property(direct TARGET ${target} PROPERTY LINK_LIBRARIES)
  get_property(passed_on TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
  foreach(library ${direct} ${passed_on})
    if(TARGET ${library})
      get_target_property(type ${library} TYPE)
      if(type STREQUAL "STATIC_LIBRARY")
        list(APPEND archives $<TARGET_FILE:${library}>)
      endif()
      devmat_collect_archives(${library})
    elseif(library MATCHES "\\.a$")
      list(APPEND archives "${library}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES archives)
  set(archives ${archives} PARENT_SCOPE)
endfunction()

set(archives)
devmat_collect_archives(devmat)

set(object "${PROJECT_BINARY_DIR}/devmat.o")
# Groups are dissolved, or the program's copy of an inline function would displace ours. objcopy can hide a GNU unique
# symbol only once it is weak.
add_custom_command(OUTPUT "${object}"
  COMMAND "${CMAKE_LINKER}" -r --force-group-allocation -o "${object}" $<TARGET_OBJECTS:devmat>
          --start-group ${archives} "${runtime}" --end-group
  COMMAND sh -c "\"$0\" --defined-only \"$1\" | awk '$2 == \"u\" { print $3 } END { print \"none\" }' >\"$1.unique\""
          "${CMAKE_NM}" "${object}"
  COMMAND "${CMAKE_OBJCOPY}" "--weaken-symbols=${object}.unique" "${object}"
  COMMAND "${CMAKE_OBJCOPY}" --strip-debug --wildcard --keep-global-symbol=devmat_* "${object}"
  DEPENDS devmat ${archives}
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(devmat_static STATIC "${object}")
add_library(devmat::static ALIAS devmat_static)
set_target_properties(devmat_static PROPERTIES OUTPUT_NAME devmat EXPORT_NAME static LINKER_LANGUAGE C
                      ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
target_include_directories(devmat_static INTERFACE $<TARGET_PROPERTY:devmat,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(devmat_static INTERFACE m dl pthread)
