#include "wheelaudit/formats/cpu/scanner.hpp"

#include "formats/cpu/analyses.hpp"

namespace wheelaudit::formats {

namespace {

using Evidence = ExtensionUse::Evidence;

// By their offsets in the file.
std::vector<CodeRange> ranges_with(const CodeLayout& layout, bool CodeSegment::* content) {
  std::vector<CodeRange> ranges;
  for (const CodeSegment& segment : layout.segments)
    if (segment.*content && ranges.size() < limits::code_segments)
      ranges.push_back({segment.offset, segment.size});
  return ranges;
}

bool has_use_of(const CodeFacts& facts, Extension extension) {
  return contains(facts.extensions, extension, &ExtensionUse::extension);
}

void add_start_code(FileCode& code, const Marks& marks, CodeFacts& facts) {
  // A large file has more initialisers than can be read, so those that may set the mode go first.
  std::vector<std::uint64_t> functions = code.start_functions;
  const auto may_set_mode = [&](std::uint64_t function) {
    return std::ranges::any_of(marks.float_mode_writes,
                               [&](std::uint64_t offset) { return code.address_of(offset) - function < 64; });
  };
  std::ranges::stable_partition(functions, may_set_mode);
  code.allow_far_reads(limits::code_far_reads);
  follow_start_code(code, functions, code.hands_on_main, facts);
  if (code.set != InstructionSet::aarch64 || code.baseline.has(Extension::lse) ||
      has_use_of(facts, Extension::lse))
    return;
  if (code.source.size() <= limits::code_searched_far)
    code.allow_far_reads(limits::code_far_reads_for_atomics);
  if (std::optional<CodePlace> atomic = find_lone_atomic(code, functions))
    facts.extensions.push_back({Extension::lse, Evidence::reached_at_start, std::move(*atomic)});
}

bool may_test_cpu(FileCode& code, std::span<const CodeRange> functions) {
  const auto has_test = [&](const CodeSegment& segment) {
    return has_cpu_test(code, {segment.address, segment.size}, functions);
  };
  return std::ranges::any_of(executable_among(code.segments()), has_test) || code.may_ask_system_for_cpu();
}

// The sample's verdict. Each use comes with a few places, of which one with a name will be kept.
void add_sampled_uses(FileCode& code, FunctionSample sample, const CodeSampler& sampler, CodeFacts& facts) {
  if (sample.seen().empty()) return;
  const bool tests_cpu = !sampler.is_whole() || may_test_cpu(code, sampler.functions());
  const auto unguarded = [&] { return tests_cpu ? sample.widespread() : sample.seen(); };
  if (unguarded().empty()) return;
  // Kernels in assembly tell nothing of the compiler's flags. To find them may cost a second read.
  std::vector<CodeRange> compiled = sampler.functions();
  code.drop_labels(compiled);
  if (compiled.size() < sampler.functions().size()) sample = FunctionSample(code, compiled);

  const Extensions widespread = sample.widespread();
  for (const Extension extension : unguarded().list()) {
    if (has_use_of(facts, extension)) continue;
    const Evidence evidence = sample.is_modern() ? Evidence::all_of_a_few : Evidence::untested;
    for (const CodePlace& place : sample.places_of(extension))
      facts.extensions.push_back(
          {extension, widespread.has(extension) ? Evidence::throughout : evidence, place});
  }
}

void name_and_choose_places(FileCode& code, CodeFacts& facts) {
  std::vector<CodePlace*> places;
  places.reserve(facts.extensions.size() + 1);
  for (ExtensionUse& use : facts.extensions) places.push_back(&use.place);
  if (facts.flushes_to_zero) places.push_back(&*facts.flushes_to_zero);

  // In a large file the full table has to be inflated again, which a note is not worth.
  const bool is_grave =
      facts.flushes_to_zero || std::ranges::any_of(facts.extensions, [](const ExtensionUse& use) {
        return rarity_of(use.extension) != Rarity::hardly_any;
      });
  code.name_functions(places, is_grave && code.source.size() <= limits::named_in_scan);

  const auto rank = [](const ExtensionUse& use) {
    return std::tuple(use.extension, use.place.function.empty(), use.place.function.size());
  };
  std::ranges::stable_sort(facts.extensions, {}, rank);
  const auto repeats = std::ranges::unique(facts.extensions, {}, &ExtensionUse::extension);
  facts.extensions.erase(repeats.begin(), repeats.end());
}

std::uint64_t jemalloc_page_size(FileCode& code, std::uint64_t complaint) {
  constexpr std::uint64_t around = 4 * limits::kib;
  for (const CodeSegment& segment : executable_among(code.segments())) {
    for (const Reference& use :
         sweep_for_references(code.set, code.source, segment, std::array{complaint}, 4)) {
      code.allow_far_reads(limits::code_far_reads);
      const std::uint64_t first = use.from - std::min(around, use.from - segment.address);
      if (const std::uint64_t size = read_page_size_check(code, {first, 2 * around}, complaint)) return size;
    }
  }
  return 0;
}

}  // namespace

CodeScanner::CodeScanner(const CodeLayout& layout)
    : marks_(layout.set, ranges_with(layout, &CodeSegment::is_code),
             ranges_with(layout, &CodeSegment::has_constants), layout.first_offset),
      sampler_(layout) {}

void CodeScanner::feed(Bytes chunk) {
  marks_.feed(chunk);
  sampler_.feed(chunk);
}

CodeFacts CodeScanner::finish(FileCode& code) {
  const Marks marks = marks_.finish();
  code.hold(sampler_.take_excerpts());
  FunctionSample sample(code, sampler_.functions());

  CodeFacts found{.was_read = true, .baseline = code.baseline};
  add_start_code(code, marks, found);
  add_sampled_uses(code, std::move(sample), sampler_, found);
  if (!found.extensions.empty() || found.flushes_to_zero) name_and_choose_places(code, found);
  if (marks.imports_numpy ? code.imports(capsule_function)
                          : marks.cimports_numpy_1 && code.imports("PyImport_ImportModule"))
    found.numpy = {marks.names_numpy_2, marks.imports_numpy ? marks.numpy_api : 0};
  if (marks.jemalloc_complaint && code.has_pages_of_any_size)
    found.allocator_page_size = jemalloc_page_size(code, code.address_of(*marks.jemalloc_complaint));
  return found;
}

CodeFacts read_strings_only(Source& file, bool takes_capsules) {
  return {.numpy = takes_capsules ? find_numpy_strings(file) : std::nullopt};
}

}  // namespace wheelaudit::formats
