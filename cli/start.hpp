#pragma once

namespace devmat::cli {

// The whole program, with its arguments in UTF-8. Returns its exit status.
int run_program(int argc, char** argv);

}  // namespace devmat::cli
