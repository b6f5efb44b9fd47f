#include <catch2/catch_test_macros.hpp>

#include "wheelaudit/formats/gpu/cards.hpp"
#include "wheelaudit/formats/gpu/scanner.hpp"

namespace wheelaudit {
namespace {

std::string little_endian(std::uint64_t value, size_t size) {
  std::string bytes;
  for (size_t i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

std::string fatbin_for(unsigned sm) {
  std::string entry = little_endian(0x01010002, 4) + little_endian(64, 4) + little_endian(304, 8);
  entry.resize(28);
  entry += little_endian(sm, 4);
  entry.resize(64 + 304);
  return "\x50\xED\x55\xBA" + little_endian(0x00100001, 4) + little_endian(entry.size(), 8) + entry;
}

Answer runs(std::string_view target, std::string_view card) {
  return formats::runs_on(target, formats::parse_gpu_card(card));
}

}  // namespace

TEST_CASE("the scan finds the same at every chunk size") {
  const std::string file = std::string(77, 'x') + fatbin_for(80) + std::string("libcuda.so.1\0", 13) +
                           fatbin_for(90) + fatbin_for(80);
  const Bytes bytes = as_bytes(file);
  for (size_t step = 1; step <= file.size(); step += 1 + (step / 16)) {
    CAPTURE(step);
    formats::GpuScanner scanner(file.size());
    for (size_t at = 0; at < file.size(); at += step)
      scanner.feed(bytes.subspan(at, std::min(step, file.size() - at)));
    MemorySource source(bytes);
    Binary binary{.format = Binary::Format::gpu_code};
    scanner.finish(source, binary);
    REQUIRE(binary.gpu.groups.size() == 2);
    CHECK(binary.gpu.groups[0].container.images.at(0).target == "sm_80");
    CHECK(binary.gpu.groups[0].count == 2);
    CHECK(binary.library_names == Strings{"libcuda.so.1"});
  }
}

TEST_CASE("cubins run within a major, and PTX on later cards") {
  CHECK(runs("sm_80", "L40S") == Answer::yes);
  CHECK(runs("sm_86", "A100") == Answer::no);
  CHECK(runs("sm_89", "H100") == Answer::no);
  CHECK(runs("compute_80", "B200") == Answer::yes);
  CHECK(runs("compute_90a", "B200") == Answer::no);
  CHECK(runs("sm_100f", "B300") == Answer::yes);
  CHECK(runs("compute_100f", "sm_120") == Answer::no);
  CHECK(runs("sm_80", "sm_87") == Answer::unknown);
}

TEST_CASE("AMD code needs its own processor and features, or a generic target") {
  CHECK(runs("gfx90a", "gfx90a:sramecc+:xnack-") == Answer::yes);
  CHECK(runs("gfx90a:xnack+", "gfx90a:sramecc+:xnack-") == Answer::no);
  CHECK(runs("gfx9-4-generic", "MI355X") == Answer::yes);
  CHECK(runs("gfx9-generic", "MI250X") == Answer::no);
}

}  // namespace wheelaudit
