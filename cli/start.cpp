#include "start.hpp"

#ifdef _WIN32
#include <windows.h>

#include <string>
#include <vector>

// main() would get the arguments in the user's code page, which cannot spell every path.
int wmain(int argc, wchar_t** wide) {
  std::vector<std::string> arguments(argc);
  std::vector<char*> argv(argc + 1);
  for (int i = 0; i < argc; ++i) {
    const int bytes = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, nullptr, 0, nullptr, nullptr);
    arguments[i].resize(bytes);
    argv[i] = arguments[i].data();
    WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, argv[i], bytes, nullptr, nullptr);
  }
  // The console outlives us, so it gets its settings back.
  const HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
  const UINT code_page = GetConsoleOutputCP();
  DWORD mode = 0;
  GetConsoleMode(errors, &mode);
  SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  SetConsoleOutputCP(CP_UTF8);
  const int status = devmat::cli::run_program(argc, argv.data());
  SetConsoleOutputCP(code_page);
  SetConsoleMode(errors, mode);
  return status;
}
#else
int main(int argc, char** argv) { return devmat::cli::run_program(argc, argv); }
#endif
