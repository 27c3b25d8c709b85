# The other scripts here need builds or tools of their own, so ./dev other-builds runs them.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND TARGET devmat_cli)
  add_test(NAME install COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/move.sh" "${PROJECT_BINARY_DIR}")
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_test(NAME install.configure COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/configure.sh")
endif()
