#include "backend/cuda/kernels/fatbin.hpp"

// The assembler embeds the file at once; as an array in C++, megabytes would be slow to compile.
asm(".pushsection .rodata.devmat_fatbin, \"a\"\n"
    ".balign 16\n"
    ".globl devmat_fatbin_image\n"
    ".hidden devmat_fatbin_image\n"
    "devmat_fatbin_image:\n"
    ".incbin \"" DEVMAT_FATBIN_PATH
    "\"\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const unsigned char devmat_fatbin_image[];

namespace devmat::cuda {

const void* fatbin() { return devmat_fatbin_image; }

int oldest_architecture() { return DEVMAT_OLDEST_ARCHITECTURE; }

}  // namespace devmat::cuda
