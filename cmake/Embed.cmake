# Embeds `file`, which the build may make in this folder, in `target`. Its bytes are aligned to 16, and come from
#   namespace devmat::embedded { std::span<const std::byte> NAME() noexcept; }
# which the code that needs them declares.
function(devmat_embed target name file)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embed_${name}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "#include \"os/embed.hpp\"\nDEVMAT_EMBED(${name}, \"${file}\")\n" @ONLY)
  target_sources(${target} PRIVATE "${source}")
  # A unity build would drop the dependency.
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${file}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
