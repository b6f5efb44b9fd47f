#include "wheelaudit/formats/cpu/spelling.hpp"

#include <capstone/capstone.h>

#include <mutex>

#include "wheelaudit/base/io/on_demand.hpp"

namespace wheelaudit::formats {

namespace {

struct Capstone {
  OnDemandLibrary library{fmt::format("libcapstone.so.{}", CS_API_MAJOR).c_str()};
  WHEELAUDIT_FUNCTION_OF(library, cs_open);
  WHEELAUDIT_FUNCTION_OF(library, cs_disasm);
  WHEELAUDIT_FUNCTION_OF(library, cs_free);
  WHEELAUDIT_FUNCTION_OF(library, cs_close);
};

}  // namespace

std::string spell_instruction(InstructionSet set, const CodePlace& place) {
  // Capstone fills some of its tables on first use, without a lock.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static const Capstone capstone;
  const bool is_arm = set == InstructionSet::aarch64;
  const Bytes bytes = as_bytes(place.bytes);
  std::string text = "the bytes";
  for (const std::uint8_t byte : bytes) text += fmt::format(" {:02x}", byte);
  csh handle = 0;
  if (capstone.cs_open(is_arm ? CS_ARCH_ARM64 : CS_ARCH_X86, is_arm ? CS_MODE_ARM : CS_MODE_64, &handle) !=
      CS_ERR_OK)
    return text;
  cs_insn* decoded = nullptr;
  if (capstone.cs_disasm(handle, bytes.data(), bytes.size(), place.address, 1, &decoded) == 1) {
    text = trim(fmt::format("{} {}", decoded->mnemonic, decoded->op_str));
    capstone.cs_free(decoded, 1);
  }
  capstone.cs_close(&handle);
  return text;
}

}  // namespace wheelaudit::formats
