// A note is two sizes, a type, its owner's name and its content, each padded (System V gABI, chapter 5, "Note
// Section"). The loader reads two of GNU's: the ABI note, with the oldest kernel, and the property note, with
// the x86-64 level (the x86-64 psABI, "Program Property").
#include <elf.h>

#include "formats/elf/decoder.hpp"
#include "formats/elf/tables.hpp"

namespace wheelaudit::formats {

namespace {

// The first ABI note counts. Property notes count only where there is just one, since a linker that leaves
// several has not merged them (glibc's sysdeps/x86/dl-prop.h).
void use_note(const GnuNote& note, bool is_word_aligned, int& property_notes, ElfFacts& facts) {
  if (facts.kernel_needed.empty() && !note.kernel.empty()) {
    facts.kernel_needed = note.kernel;
    facts.is_for_other_kernel = !note.is_for_linux;
  }
  const bool x86 = facts.header.machine == EM_X86_64 || facts.header.machine == EM_386;
  if (note.isa_level && x86 && is_word_aligned) facts.isa_level = ++property_notes == 1 ? *note.isa_level : 0;
}

void read_note_segment(ElfImage& image, const ProgramHeader& segment, ElfFacts& facts) {
  constexpr std::uint64_t header_size = sizeof(Elf64_Nhdr);
  const std::uint64_t alignment = segment.alignment == 8 ? 8 : 4;
  int property_notes = 0;
  try {
    const Buffer bytes = image.read_at(segment.address, segment.file_size, "notes");
    for (ByteView rest = image.view(bytes, "notes"); rest.size() >= header_size + 4;) {
      const std::uint64_t name_size = rest.u32(offsetof(Elf64_Nhdr, n_namesz));
      const ByteView note = rest.slice(
          0, round_up(header_size + name_size, alignment) + rest.u32(offsetof(Elf64_Nhdr, n_descsz)));
      if (note.text(header_size, name_size) == std::string_view("GNU\0", 4))
        use_note(decode_gnu_note(facts.header, note), alignment == image.word_size(), property_notes, facts);
      // The NDK's note starts with the API level (bionic's crtbrand.S).
      if (note.text(header_size, name_size) == std::string_view("Android\0", 8) &&
          note.u32(offsetof(Elf64_Nhdr, n_type)) == 1)
        facts.android_level = {note.u32(header_size + name_size)};
      rest = rest.from(round_up(note.size(), alignment));
    }
  } catch (const Malformed&) {
    return;
  }
}

}  // namespace

void read_notes(ElfImage& image, ElfFacts& facts) {
  std::uint64_t segments = 0;
  std::uint64_t bytes = 0;
  for (ProgramHeader segment : image.program_headers()) {
    if (segment.type != PT_NOTE) continue;
    segment.file_size = std::min(segment.file_size, image.available_at(segment.address));
    bytes += segment.file_size;
    if (++segments > limits::elf_note_segments || bytes > limits::elf_notes)
      throw LimitExceeded(fmt::format("it has more than {} segments of notes, or more than {} in them",
                                      limits::elf_note_segments, human_size(limits::elf_notes)));
    read_note_segment(image, segment, facts);
  }
}

}  // namespace wheelaudit::formats
