
#include "wheelaudit/scan/input.hpp"

namespace wheelaudit {

std::unique_ptr<Source> Input::open() const { return source ? source() : std::make_unique<InputFile>(path); }

}  // namespace wheelaudit
