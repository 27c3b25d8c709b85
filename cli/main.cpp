#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "command.hpp"
#include "devmat/base.h"
#include "start.hpp"
#include "text.hpp"

namespace devmat::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kMisused = 2;

void add_option(CLI::App& app, const Option& option) {
  if (bool* const* flag = std::get_if<bool*>(&option.value)) {
    app.add_flag(option.names, **flag, option.help);
  } else if (int64_t* const* number = std::get_if<int64_t*>(&option.value)) {
    app.add_option(option.names, **number, option.help)->required(option.names[0] != '-');
  } else {
    // An empty value is more often an unset shell variable than a wish for the default.
    app.add_option(option.names, *std::get<std::string*>(option.value), option.help)
        ->required(option.names[0] != '-')
        ->check([](const std::string& value) { return value.empty() ? "the value is empty" : ""; });
  }
}

int run(int argc, char** argv) {
  const Command commands[] = {bench_command(),   blas_command(),   devices_command(),
                              inspect_command(), matmul_command(), selftest_command()};
  CLI::App app("Find GPUs, look into tensor files and multiply matrices.", "devmat");
  app.set_version_flag("--version", std::string("devmat ") + devmat_version());
  app.require_subcommand(0, 1);
  for (const Command& command : commands) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.help);
    for (const Option& option : command.options) add_option(subcommand, option);
    if (command.rest != nullptr && argc > 1 && argv[1] == std::string_view(command.name)) {
      // The parser would read more into these words, such as a list into "[a,b]".
      char** const mark = std::find(argv, argv + argc, std::string_view("--"));
      if (mark != argv + argc) command.rest->assign(mark + 1, argv + argc);
      argc = static_cast<int>(mark - argv);
      subcommand.allow_extras();
    }
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    std::cerr << "devmat: " << escaped(error.what()) << "; see --help\n";
    return kMisused;
  }
  for (const Command& command : commands) {
    if (!app.got_subcommand(command.name)) continue;
    if (command.rest != nullptr && (command.rest->empty() || app.remaining_size(true) > 0)) {
      std::cerr << "devmat: write devmat " << command.name << " [OPTIONS] -- COMMAND...; see --help\n";
      return kMisused;
    }
    return command.run();
  }
  std::cerr << app.help();
  return kMisused;
}

}  // namespace
}  // namespace devmat::cli

int devmat::cli::run_program(int argc, char** argv) {
  try {
    const int status = devmat::cli::run(argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::cout.flush();
    std::cerr << "devmat: " << devmat::cli::escaped_lines(error.what()) << '\n';
    return devmat::cli::kFailed;
  }
}
