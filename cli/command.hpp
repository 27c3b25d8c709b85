#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

// A subcommand describes itself in these terms, so that only main.cpp compiles the argument parser. To add one, write
// its function in a file of its own, declare it here and list it in main.cpp.
namespace devmat::cli {

struct Option {
  const char* names;  // "-o,--output"; with no dash it is a required positional argument
  const char* help;
  std::variant<bool*, std::string*, int64_t*> value;
};

struct Command {
  const char* name;
  const char* help;
  std::vector<Option> options;
  std::function<int()> run;                  // owns what the options point to, and returns the exit status
  std::vector<std::string>* rest = nullptr;  // if set, gets the words after "--" as they are, and needs some
};

Command bench_command();
Command blas_command();
Command devices_command();
Command inspect_command();
Command matmul_command();
Command selftest_command();

}  // namespace devmat::cli
