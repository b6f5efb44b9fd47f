#include <cstdlib>

#include "cli/commands.hpp"

int main(int argc, char** argv) {
  // See cli/launcher/main.cpp.
  if (const char* preload = std::getenv("WHEELAUDIT_LAUNCHER_PRELOAD")) setenv("LD_PRELOAD", preload, 1);
  const int status = wheelaudit::cli::run_program_with(argc, argv);
#ifndef __SANITIZE_ADDRESS__
  // All output is written, and the libraries' destructors would add a millisecond.
  std::_Exit(status);
#endif
  return status;
}
