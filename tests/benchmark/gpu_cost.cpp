// Prints the seconds that the search for GPU code takes on a wheel's ELF files, fed as the audit feeds it.
#include <chrono>
#include <cstdio>

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/formats/archive/member_stream.hpp"
#include "wheelaudit/formats/elf/reader.hpp"
#include "wheelaudit/formats/gpu/scanner.hpp"
#include "wheelaudit/scan/scratch.hpp"

using namespace wheelaudit;

int main(int /*argc*/, char** argv) try {
  InputFile file(argv[1]);
  std::vector<Problem> problems;
  const scan::BorrowedScratch borrowed(UINT64_MAX);
  scan::Scratch& scratch = *borrowed;
  std::chrono::duration<double> spent{};
  for (const formats::ZipEntry& entry : formats::read_zip_directory(file, problems).entries) {
    formats::BlockReader reader(file, scratch.packed.span(), entry.end);
    formats::MemberStream stream(reader, scratch.inflater, entry, problems);
    formats::GpuScanner scanner(entry.size);
    for (std::uint64_t done = 0; done < entry.size; done += scan::Scratch::chunk_size) {
      const auto chunk = scratch.head.span().first(std::min(entry.size - done, scan::Scratch::chunk_size));
      stream.read(chunk);
      if (done == 0 && !as_text(chunk).starts_with(formats::elf_magic)) break;
      const auto start = std::chrono::steady_clock::now();
      scanner.feed(chunk);
      spent += std::chrono::steady_clock::now() - start;
    }
  }
  std::printf("%.4f\n", spent.count());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
