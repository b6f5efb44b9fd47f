// Runs a fuzz target on the files that are named, where libFuzzer is not linked.
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "targets.hpp"
#include "wheelaudit/base/io/byte_view.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/limits.hpp"

int main(int argc, char** argv) {
  using namespace wheelaudit;
  for (const char* path : std::span(argv + 1, argv + argc)) {
    const std::string content = read_file(path, limits::gib);
    LLVMFuzzerTestOneInput(as_bytes(content).data(), content.size());
  }
}
