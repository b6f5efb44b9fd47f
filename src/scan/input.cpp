#include "wheelaudit/scan/input.hpp"

#include "wheelaudit/net/remote_file.hpp"

namespace wheelaudit {

std::unique_ptr<Source> Input::open() const {
  if (!error.empty()) throw Failure(error);
  if (remote) return remote->open();
  return source ? source() : std::make_unique<InputFile>(path);
}

}  // namespace wheelaudit
