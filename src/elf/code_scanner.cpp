#include "wheelaudit/elf/code_scanner.hpp"

#include <elf.h>

#include "wheelaudit/cpu/atomics.hpp"
#include "wheelaudit/cpu/limit_checks.hpp"
#include "wheelaudit/cpu/start.hpp"
#include "wheelaudit/elf/function_names.hpp"
#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/model/limits.hpp"

namespace wheelaudit {

namespace {

using Evidence = ExtensionUse::Evidence;

std::optional<InstructionSet> instruction_set_in(const ElfHeader& header) {
  const Architecture* architecture =
      find_architecture(header.machine, header.is_64_bit, header.little_endian);
  return architecture != nullptr ? instruction_set_of(architecture->name) : std::nullopt;
}

std::uint64_t address_of_offset(const ElfImage& image, std::uint64_t offset) {
  for (const ProgramHeader& segment : image.program_headers())
    if (segment.type == PT_LOAD && offset - segment.offset < segment.file_size)
      return offset - segment.offset + segment.address;
  return 0;
}

bool has_use_of(const CodeFacts& facts, Extension extension) {
  return std::ranges::count(facts.extensions, extension, &ExtensionUse::extension) > 0;
}

// Beside the CPU's own instructions, code may ask libc or the kernel, or try an instruction and catch SIGILL.
// libgcc's `__getauxval` serves only its own atomics.
bool may_ask_others_for_cpu(ElfImage& image, const ElfFacts& facts) {
  constexpr auto askers = std::to_array<std::string_view>(
      {"getauxval", "__cpu_model", "__cpu_indicator_init", "sigsetjmp", "__sigsetjmp"});
  return facts.uses_ifunc ||
         std::ranges::any_of(facts.imports,
                             [&](const Import& each) {
                               return contains(askers, each.name) || each.name.starts_with("__x86_get_cpu");
                             }) ||
         source_mentions(image.source(), "/proc/cpuinfo") ||
         source_mentions(image.source(), "/proc/self/auxv");
}

void add_start_code(ElfCode& code, ElfImage& image, const Marks& marks, std::vector<std::uint64_t> functions,
                    CodeFacts& facts) {
  // A large file has more initialisers than can be read, so those that may set the mode go first.
  const auto may_set_mode = [&](std::uint64_t function) {
    return std::ranges::any_of(marks.float_mode_writes, [&](std::uint64_t offset) {
      return address_of_offset(image, offset) - function < 64;
    });
  };
  std::ranges::stable_partition(functions, may_set_mode);
  code.allow_far_reads(limits::code_far_reads);
  follow_start_code(code, functions, image.word(image.header_tail(), 0), facts);
  if (code.set != InstructionSet::aarch64 || has_use_of(facts, Extension::lse)) return;
  if (image.source().size() <= limits::code_searched_far)
    code.allow_far_reads(limits::code_far_reads_for_atomics);
  if (std::optional<CodePlace> atomic = find_lone_atomic(code, functions))
    facts.extensions.push_back({Extension::lse, Evidence::reached_at_start, std::move(*atomic)});
}

// The sample's verdict. Each use comes with a few places, of which one with a name will be kept.
void add_sampled_uses(ElfCode& code, ElfImage& image, const ElfFacts& elf, const FunctionSample& sample,
                      std::span<const CodeRange> all_functions, CodeFacts& facts) {
  const Extensions widespread = sample.widespread();
  if (sample.seen().empty()) return;
  const bool tests_cpu =
      all_functions.empty() ||
      std::ranges::any_of(executable_ranges(image),
                          [&](CodeRange range) { return has_cpu_test(code, range, all_functions); }) ||
      may_ask_others_for_cpu(image, elf);
  for (const Extension extension : (tests_cpu ? widespread : sample.seen()).list()) {
    if (has_use_of(facts, extension)) continue;
    const Evidence evidence = sample.is_modern() ? Evidence::all_of_a_few : Evidence::untested;
    for (const CodePlace& place : sample.places_of(extension))
      facts.extensions.push_back(
          {extension, widespread.has(extension) ? Evidence::throughout : evidence, place});
  }
}

void name_and_choose_places(ElfImage& image, const CodeLinks& links, CodeFacts& facts) {
  std::vector<CodePlace*> places;
  places.reserve(facts.extensions.size() + 1);
  for (ExtensionUse& use : facts.extensions) places.push_back(&use.place);
  if (facts.flushes_to_zero) places.push_back(&*facts.flushes_to_zero);
  const auto has_name = [](const CodePlace* place) { return !place->function.empty(); };
  name_functions(image, links, places, 0);
  // In a large file the full table has to be inflated again, which a note is not worth.
  const bool is_grave =
      facts.flushes_to_zero || std::ranges::any_of(facts.extensions, [](const ExtensionUse& use) {
        return rarity_of(use.extension) != Rarity::hardly_any;
      });
  const std::uint64_t size = image.source().size();
  if (size <= limits::member_head ||
      (is_grave && size <= limits::named_in_scan && std::ranges::none_of(places, has_name)))
    name_functions(image, {}, places, limits::elf_table);
  const auto rank = [](const ExtensionUse& use) {
    return std::tuple(use.extension, use.place.function.empty(), use.place.function.size());
  };
  std::ranges::stable_sort(facts.extensions, {}, rank);
  const auto repeats = std::ranges::unique(facts.extensions, {}, &ExtensionUse::extension);
  facts.extensions.erase(repeats.begin(), repeats.end());
}

std::uint64_t jemalloc_page_size(ElfCode& code, ElfImage& image, std::uint64_t complaint) {
  constexpr std::uint64_t around = 4 * limits::kib;
  for (const CodeRange range : executable_ranges(image)) {
    for (const Reference& use : sweep_for_references(code.set, image, range, std::array{complaint}, 4)) {
      code.allow_far_reads(limits::code_far_reads);
      const std::uint64_t first = use.from - std::min(around, use.from - range.address);
      if (const std::uint64_t size = read_page_size_check(code, {first, 2 * around}, complaint)) return size;
    }
  }
  return 0;
}

}  // namespace

void CodeScanner::prepare(const ElfImage& image, InstructionSet set) {
  std::vector<CodeRange> code;
  std::vector<CodeRange> data;
  const std::vector<ProgramHeader>& segments = image.program_headers();
  const auto table = std::ranges::find(segments, PT_GNU_EH_FRAME, &ProgramHeader::type);
  for (const ProgramHeader& segment : segments) {
    if (segment.type != PT_LOAD || code.size() + data.size() >= limits::code_segments ||
        std::max(segment.offset, segment.file_size) > file_size_)
      continue;
    const bool is_code = (segment.flags & PF_X) != 0;
    // Older linkers put constants in the segment of the code, as they do the table of functions.
    const bool has_constants =
        !is_code || table == segments.end() || table->offset - segment.offset < segment.file_size;
    if (is_code) code.push_back({segment.offset, segment.file_size});
    if (has_constants && (segment.flags & PF_W) == 0) data.push_back({segment.offset, segment.file_size});
  }
  marks_.emplace(set, std::move(code), std::move(data));
  sampler_.emplace(image, file_size_);
  has_started_ = true;
}

void CodeScanner::feed(Bytes chunk) {
  if (!std::exchange(has_started_, true)) {
    try {
      MemorySource head(chunk);
      ElfImage image(head);
      image.read_program_headers();
      if (const auto set = instruction_set_in(image.header())) prepare(image, *set);
    } catch (const Malformed&) {
      return;  // its program headers lie further on, or read_elf will say what is wrong
    }
  }
  if (!marks_) return;
  marks_->feed(chunk);
  sampler_->feed(chunk);
}

CodeFacts CodeScanner::finish(Source& source, const ElfFacts& facts, const CodeLinks& links) {
  const std::optional<InstructionSet> set = instruction_set_in(facts.header);
  if (!facts.is_native()) return {};
  const bool takes_capsules = std::ranges::count(facts.imports, "PyCapsule_GetPointer", &Import::name) > 0;
  if (!set) return {.numpy = takes_capsules ? find_numpy_strings(source) : std::nullopt};
  ElfImage image(source);
  if (image.read_program_headers().size() > limits::code_program_headers) return {};
  if (!marks_) {
    // patchelf can move the program headers to the end. Such a file is read a second time.
    prepare(image, *set);
    for_each_piece(source, [&](Bytes piece) { feed(piece); });
  }
  const Marks marks = marks_->finish();
  const std::vector<CodeRange> functions = sampler_->functions(links);
  ElfCode code(*set, image, links, sampler_->take_excerpts());
  const FunctionSample sample(code, functions);

  CodeFacts found{.was_read = true};
  add_start_code(code, image, marks, links.start_functions, found);
  add_sampled_uses(code, image, facts, sample,
                   sampler_->is_whole() ? std::span(functions) : std::span<const CodeRange>(), found);
  if (!found.extensions.empty() || found.flushes_to_zero) name_and_choose_places(image, links, found);

  if (marks.imports_numpy && takes_capsules) found.numpy = {marks.names_numpy_2, marks.numpy_api};
  if (marks.jemalloc_complaint)
    found.allocator_page_size =
        jemalloc_page_size(code, image, address_of_offset(image, *marks.jemalloc_complaint));
  return found;
}

bool has_fips_self_test(Source& source, const ElfFacts& facts, std::string_view file_name) {
  const bool is_libcrypto = file_name.starts_with("libcrypto") || facts.soname.starts_with("libcrypto") ||
                            facts.defines("FIPS_selftest_failed");
  return is_libcrypto && source_mentions(source, "FATAL FIPS SELFTEST FAILURE") &&
         source_mentions(source, "/proc/sys/crypto/fips_enabled");
}

}  // namespace wheelaudit
