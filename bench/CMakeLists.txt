# Each folder with a CMakeLists.txt is a set of benchmarks. They see only the public headers.
devmat_glob(sets */CMakeLists.txt)
foreach(set ${sets})
  get_filename_component(folder "${set}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
