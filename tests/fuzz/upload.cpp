// Fuzzes what --upload reads: an sdist, and the fields of metadata. FUZZ_TARGET names the one to run.
#include <zlib-ng.h>

#include "targets.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/driver/releases.hpp"
#include "wheelaudit/pypi/metadata.hpp"

namespace wheelaudit {
namespace {

// No sdist, however bad, may throw.
void fuzz_sdist(Bytes bytes) {
  const rules::RuleSettings settings{.upload = true};
  Pool pool(1);
  const auto open = [&] { return std::make_unique<MemorySource>(bytes); };
  const std::vector<scan::Input> copies{{"a/demo-1.0.tar.gz", InputKind::sdist, "", open},
                                        {"b/demo-1.0.tar.gz", InputKind::sdist, "", open}};
  driver::Releases(copies, settings, pool).check_sdist(copies[0]);
}

// A CRC keeps mutations from reaching the tar archive, so this wraps a plain one.
void fuzz_tar(Bytes bytes) {
  zng_stream stream{};
  zng_deflateInit2(&stream, 0, Z_DEFLATED, 16 + MAX_WBITS, 1, Z_DEFAULT_STRATEGY);
  std::vector<std::uint8_t> packed((2 * bytes.size()) + 64);
  stream.next_in = bytes.data();
  stream.avail_in = static_cast<std::uint32_t>(bytes.size());
  stream.next_out = packed.data();
  stream.avail_out = static_cast<std::uint32_t>(packed.size());
  zng_deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  zng_deflateEnd(&stream);
  fuzz_sdist(packed);
}

void fuzz_fields(Bytes bytes) {
  try {
    pypi::validate_metadata(packaging::Message(as_text(bytes)));
  } catch (const LimitExceeded&) {
    return;
  }
}

}  // namespace
}  // namespace wheelaudit

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace wheelaudit;
  static const auto target = std::map<std::string, void (*)(Bytes)>{
      {"sdist", fuzz_sdist},
      {"tar", fuzz_tar},
      {"fields", fuzz_fields}}.at(environment_variable("FUZZ_TARGET"));
  target({data, size});
  return 0;
}
