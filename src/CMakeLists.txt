# What every part of the library compiles with.
add_library(devmat_internal INTERFACE)
target_include_directories(devmat_internal INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(devmat_internal INTERFACE devmat_warnings devmat_fmt devmat_utfcpp Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(devmat_internal INTERFACE -ffunction-sections -fdata-sections)

# One static library a layer. Each links only the layers below it.
function(devmat_layer name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  devmat_glob(sources ${ARG_SOURCES})
  add_library(devmat_${name} STATIC ${sources})
  target_link_libraries(devmat_${name} PUBLIC devmat_internal ${ARG_USES})
endfunction()

if(WIN32)
  devmat_layer(os SOURCES os/*.cpp os/windows/*.cpp USES synchronization)
else()
  devmat_layer(os SOURCES os/*.cpp os/posix/*.cpp)
endif()
devmat_layer(core SOURCES core/*.cpp core/*/*.cpp USES devmat_os)
add_subdirectory(backend/cpu)

devmat_layer(runtime SOURCES runtime/*.cpp USES devmat_cpu)
if(DEVMAT_WITH_CUDA)
  add_subdirectory(backend/cuda)
  target_link_libraries(devmat_runtime PRIVATE devmat_cuda)
  target_compile_definitions(devmat_runtime PRIVATE DEVMAT_WITH_CUDA)
endif()
devmat_layer(ops SOURCES ops/*.cpp USES devmat_runtime)
devmat_layer(io SOURCES io/*.cpp io/*/*.cpp USES devmat_ops devmat_json devmat_zlib)
target_include_directories(devmat_io PUBLIC "${PROJECT_SOURCE_DIR}/include")  # for DLPack's structs alone
devmat_layer(dist SOURCES dist/*.cpp USES devmat_ops)
devmat_layer(nn SOURCES nn/*.cpp USES devmat_dist devmat_io)
