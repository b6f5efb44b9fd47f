#include "wheelaudit/cli/commands.hpp"

int main(int argc, char** argv) { return wheelaudit::run_program_with(argc, argv); }
