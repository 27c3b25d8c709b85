#pragma once

#include <cstddef>
#include <span>

// For the sources that devmat_embed() in cmake/Embed.cmake writes. The assembler embeds a file at once; as an array in
// C++, megabytes would be slow to compile.
#if defined(_WIN32)
#define DEVMAT_CONSTANTS(text) ".section .rdata, \"dr\"\n" text ".text"
#define DEVMAT_LABEL(label) ".globl " label "\n" label ":\n"
#elif defined(__APPLE__)
#define DEVMAT_CONSTANTS(text) ".pushsection __TEXT, __const\n" text ".popsection"
#define DEVMAT_LABEL(label) ".private_extern " label "\n" label ":\n"
#else
#define DEVMAT_CONSTANTS(text) ".pushsection .rodata.embedded, \"a\"\n" text ".popsection"
#define DEVMAT_LABEL(label) ".globl " label "\n.hidden " label "\n" label ":\n"
#endif

// clang-format off
#define DEVMAT_EMBED(name, path)                                                             \
  asm(DEVMAT_CONSTANTS(".balign 16\n"                                                        \
                       DEVMAT_LABEL("begin_of_devmat_" #name)                               \
                       ".incbin \"" path "\"\n"                                              \
                       DEVMAT_LABEL("end_of_devmat_" #name)));                               \
  namespace devmat::embedded {                                                               \
  extern const std::byte name##_begin[] asm("begin_of_devmat_" #name);                       \
  extern const std::byte name##_end[] asm("end_of_devmat_" #name);                           \
  std::span<const std::byte> name() noexcept { return {name##_begin, name##_end}; }          \
  }
// clang-format on
