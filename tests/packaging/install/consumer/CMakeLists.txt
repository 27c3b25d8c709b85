# A project of someone else's, which finds an installed devmat, or fetches its source if DEVMAT_GIT_URL is set.
cmake_minimum_required(VERSION 3.22)
project(consumer C CXX)

if(DEVMAT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(devmat GIT_REPOSITORY "${DEVMAT_GIT_URL}" GIT_TAG "${DEVMAT_GIT_TAG}")
  FetchContent_MakeAvailable(devmat)
else()
  find_package(devmat 0.1 REQUIRED)
endif()

add_executable(from_c multiply.c)
add_executable(from_cpp multiply.cpp)
set_target_properties(from_c from_cpp PROPERTIES C_STANDARD 99 CXX_STANDARD 17 C_EXTENSIONS OFF CXX_EXTENSIONS OFF)
target_link_libraries(from_c PRIVATE devmat::devmat)
target_link_libraries(from_cpp PRIVATE devmat::devmat)

add_executable(main_job main_job.c)
target_link_libraries(main_job PRIVATE devmat::devmat)
if(TARGET devmat::static)
  add_executable(main_job_static main_job.c)
  target_link_libraries(main_job_static PRIVATE devmat::static)
endif()
