#include "wheelaudit/base/io/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/programs.hpp"

namespace wheelaudit::inline base {

namespace {

std::vector<char*> pointers_to(Strings& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

Strings environment_with(const Strings& variables) {
  Strings all = environment_for_helpers();
  for (const std::string& variable : variables)
    std::erase_if(all, [&](const std::string& each) { return before(each, "=") == before(variable, "="); });
  append(all, variables);
  return all;
}

}  // namespace

ProcessOutput run_program(const Strings& arguments, const ProcessInput& input) {
  ProcessOutput not_started{.text = arguments[0] + ": it cannot be found or started"};
  Strings copies = arguments;
  copies[0] = find_program(arguments[0]);
  if (copies[0].empty()) return not_started;

  std::array<int, 2> to_child{};
  std::array<int, 2> from_child{};
  if (pipe2(to_child.data(), O_CLOEXEC) != 0 || pipe2(from_child.data(), O_CLOEXEC) != 0)
    throw system_failure("cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, to_child[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, from_child[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, from_child[1], STDERR_FILENO);

  Strings environment = environment_with(input.variables);
  pid_t child = 0;
  const int error = posix_spawn(&child, copies[0].c_str(), &actions, nullptr, pointers_to(copies).data(),
                                pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(to_child[0]);
  close(from_child[1]);
  // A program that ends early is no fault here. With SIGPIPE ignored, that shows as a failed write.
  write_whole(to_child[1], input.standard_input);
  close(to_child[1]);

  ProcessOutput output;
  std::array<char, 4096> block{};
  for (ssize_t got = 0; (got = TEMP_FAILURE_RETRY(read(from_child[0], block.data(), block.size()))) > 0;)
    output.text.append(block.data(), static_cast<size_t>(got));
  close(from_child[0]);
  if (error != 0) {
    errno = error;
    return {.text = system_failure(arguments[0]).what()};
  }
  int status = 0;
  output.succeeded = waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
  // Before glibc 2.24, posix_spawn tells only by this status that it could not start the program.
  if (WIFEXITED(status) && WEXITSTATUS(status) == 127 && output.text.empty()) return not_started;
  return output;
}

}  // namespace wheelaudit::inline base
