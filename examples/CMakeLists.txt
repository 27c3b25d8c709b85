# Each C file is one program, example_<name>; a folder with a CMakeLists.txt builds itself.
devmat_glob(programs *.c)
foreach(source ${programs})
  get_filename_component(name "${source}" NAME_WE)
  add_executable(example_${name} "${source}")
  target_link_libraries(example_${name} PRIVATE devmat::devmat devmat_warnings Threads::Threads m)
endforeach()

add_executable(example_multiply_cpp multiply.cpp)
target_link_libraries(example_multiply_cpp PRIVATE devmat::devmat devmat_warnings)

devmat_glob(projects */CMakeLists.txt)
foreach(project ${projects})
  get_filename_component(folder "${project}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
