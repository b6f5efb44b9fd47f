#include "wheelaudit/scan/input.hpp"

namespace wheelaudit::scan {

std::unique_ptr<Source> Input::open() const {
  if (!error.empty()) throw Failure(error);
  if (remote) return remote->open();
  return source ? source() : std::make_unique<InputFile>(path);
}

void Input::expect_as_much_as(const Input& other) {
  for (const ExpectedHash& hash : other.hashes) add_unique(hashes, hash);
  for (const ExpectedSize& size : other.sizes) add_unique(sizes, size);
}

}  // namespace wheelaudit::scan
