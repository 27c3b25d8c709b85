# libdevmat_blas: BLAS's names for devmat's products (docs/blas.md).
devmat_glob(sources *.cpp)
add_library(devmat_blas SHARED ${sources})
add_library(devmat::blas ALIAS devmat_blas)
target_link_libraries(devmat_blas PRIVATE devmat::devmat devmat_warnings Threads::Threads)
target_compile_options(devmat_blas PRIVATE -fno-plt)
set_target_properties(devmat_blas PROPERTIES SOVERSION 1 EXPORT_NAME blas INSTALL_RPATH "$ORIGIN")
# A process has one libstdc++, the first that is loaded, and a preloaded library comes first. With the older kind of
# RPATH the program's folders are searched too, so that conda's Python still gets the newer one that its packages need.
set(version_script "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(devmat_blas PROPERTIES LINK_DEPENDS "${version_script}")
target_link_options(devmat_blas PRIVATE LINKER:--disable-new-dtags "LINKER:--version-script=${version_script}")
