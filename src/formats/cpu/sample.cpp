#include "wheelaudit/formats/cpu/sample.hpp"

#include <numeric>

namespace wheelaudit::formats {

namespace {

constexpr size_t part_count = 16;
constexpr size_t places_kept = 32;
constexpr Extensions later_sse = Extensions::between(Extension::sse3, Extension::sse4_1);

// Data may follow a function's last instruction, so only what its branches lead to is decoded. It
// passes over plain instructions, and gives the number of all.
template <class Visit>
size_t for_each_instruction(MappedCode& code, CodeRange function, const Visit& visit) {
  CodeCursor cursor(code);
  std::vector<std::uint64_t> targets;
  size_t count = 0;
  for (std::uint64_t address = function.address; address - function.address < function.size;) {
    const PlainRun plain = cursor.measure_plain(address, function.size - (address - function.address));
    count += plain.instructions;
    address += plain.size;
    if (address - function.address >= function.size) break;
    const Instruction instruction = cursor.decode(address);
    if (instruction.flow == Instruction::Flow::unknown) break;
    visit(instruction, address);
    ++count;
    address += instruction.size;
    if (instruction.flow != Instruction::Flow::call && instruction.target >= address)
      targets.push_back(instruction.target);
    if (instruction.falls_through()) continue;
    std::erase_if(targets, [&](std::uint64_t target) { return target < address; });
    if (targets.empty()) break;
    address = std::ranges::min(targets);
  }
  return count;
}

}  // namespace

// A stride near the golden section keeps the sample even, wherever it stops.
FunctionSample::FunctionSample(MappedCode& code, std::span<const CodeRange> functions) : set_(code.set) {
  const size_t count = functions.size();
  size_t stride = count * 618 / 1000 + 1;
  while (count > 0 && std::gcd(stride, count) != 1) ++stride;
  const std::uint64_t most_bytes = count <= 16 ? 16 * limits::kib : limits::kib;
  for (size_t taken = 0, index = 0; taken < count && !is_enough();
       ++taken, index = (index + stride) % count) {
    read(code, {functions[index].address, std::min(functions[index].size, most_bytes)},
         index * part_count / count);
  }
}

// Most binaries soon show that they were compiled for the baseline, or at most for later SSE.
bool FunctionSample::is_enough() const {
  if (instructions_ >= limits::code_sample || old_ + modern_ >= limits::code_sampled_choices) return true;
  if (set_ == InstructionSet::x86_64 && old_ < 2) return false;
  if (rarity_of(seen()) == Rarity::hardly_any)
    return instructions_ >= (uses_.empty() ? 1 : 4) * limits::code_short_sample;
  // With nothing newer by now, the compiler was given AVX alone.
  if (modern_ >= 40 && is_compiled_for_new_form() && (seen() - of_x86_level(2)) == Extension::avx)
    return true;
  const auto is_common = [&](const auto& use) {
    return later_sse.has(use.first) && 16 * use.second.functions >= old_;
  };
  return old_ >= 32 && std::ranges::none_of(uses_, is_common);
}

void FunctionSample::read(MappedCode& code, CodeRange function, size_t part) {
  Extensions used = code.baseline;
  std::vector<std::pair<Extension, std::uint64_t>> firsts;
  size_t old = 0;
  size_t modern = 0;
  const auto see = [&](const Instruction& instruction, std::uint64_t address) {
    old += instruction.form == Instruction::Form::old ? 1 : 0;
    modern += instruction.form == Instruction::Form::modern ? 1 : 0;
    if (used.has(instruction.needs)) return;
    for (const Extension extension : (instruction.needs - used).list())
      firsts.emplace_back(extension, address);
    used |= instruction.needs;
  };
  instructions_ += for_each_instruction(code, function, see) + 1;
  if (old + modern > 0) {
    ++(old > 0 ? old_ : modern_);
    parts_with_choice_ |= 1U << part;
  }
  for (const auto& [extension, address] : firsts) {
    // libgcc's helpers have both forms, and choose by a flag.
    if (extension == Extension::lse && old > 0) continue;
    Use& use = uses_[extension];
    ++use.functions;
    use.parts |= 1U << part;
    if (use.places.size() < places_kept) use.places.push_back(code.place_of(address, function.address));
  }
}

Extensions FunctionSample::seen() const {
  Extensions all;
  for (const auto& [extension, use] : uses_) all |= extension;
  return all;
}

// Kernels come in a few clusters, even where they are most of a file.
bool FunctionSample::is_spread(Extensions any_of, int thirds) const {
  std::uint32_t parts = 0;
  for (const auto& [extension, use] : uses_)
    if (any_of.has(extension)) parts |= use.parts;
  return 3 * std::popcount(parts) > thirds * std::popcount(parts_with_choice_);
}

bool FunctionSample::is_compiled_for_new_form() const {
  return modern_ >= std::max<size_t>(12, 5 * old_) && is_spread(Extension::avx | Extension::lse, 2);
}

Extensions FunctionSample::widespread() const {
  using enum Extension;
  // Each of these is rare, but one flag turns them all on.
  constexpr Extensions rest_of_v3 = Extensions::between(avx2, movbe);
  Extensions all;
  for (const auto& [extension, use] : uses_) {
    const bool counts = !is_compiled_for_new_form()
                            ? later_sse.has(extension) && use.functions >= 12 && is_spread(extension, 2)
                        : rest_of_v3.has(extension) ? use.functions >= 2 && is_spread(rest_of_v3, 1)
                                                    : use.functions >= 6 && is_spread(extension, 1);
    if (counts) all |= extension;
  }
  return all;
}

bool has_cpu_test(MappedCode& code, CodeRange range, std::span<const CodeRange> functions) {
  // The last two bytes of CPUID, or of MRS from an ID register. By chance they also turn up inside others.
  const bool is_arm = code.set == InstructionSet::aarch64;
  const std::string_view ending = is_arm ? "\x38\xD5" : "\x0F\xA2";
  CodeCursor cursor(code);
  std::uint64_t decoded_to = range.address;
  const auto is_test = [&](std::uint64_t found) {
    if (is_arm) return found % 4 == 2 && cursor.decode(found - 2).action == Instruction::Action::test_cpu;
    const auto after = std::ranges::upper_bound(functions, found, {}, &CodeRange::address);
    if (after != functions.begin()) decoded_to = std::max(decoded_to, std::prev(after)->address);
    while (decoded_to <= found) {
      const Instruction instruction = cursor.decode(decoded_to);
      if (instruction.action == Instruction::Action::test_cpu) return true;
      decoded_to += std::max<size_t>(instruction.size, 1);
    }
    return false;
  };
  for (std::uint64_t address = range.address; address - range.address + 1 < range.size;) {
    const std::string_view bytes =
        as_text(code.at(address)).substr(0, range.size - (address - range.address));
    if (bytes.size() < 2) return true;
    for (size_t at = 0; (at = find_in_long_text(bytes, ending, at)) != std::string_view::npos; ++at)
      if (is_test(address + at)) return true;
    address += bytes.size() - 1;
  }
  return false;
}

}  // namespace wheelaudit::formats
