#include "wheelaudit/formats/gpu/scanner.hpp"

#include "wheelaudit/base/io/vector_search.hpp"
#include "wheelaudit/formats/elf/reader.hpp"
#include "wheelaudit/formats/gpu/amd.hpp"
#include "wheelaudit/formats/gpu/nvidia.hpp"

namespace wheelaudit::formats {

namespace {

// The scanner finds `_cudart_tramp_table` by its fixed end, so it looks for that this far ahead.
constexpr size_t stub_offset = 32;
constexpr size_t candidate_lookahead = 128;
static_assert(stub_offset + 8 + vector_overrun <= candidate_lookahead);

// The first offset from `from` on where something that the scanner knows might start, or `end`.
// `bytes` must reach candidate_lookahead past `end`. This loop sees every byte of every binary.
size_t find_candidate(const std::uint8_t* bytes, size_t from, size_t end) {
  return find_by_vectors(bytes, from, end, []<class Vector>(const std::uint8_t* at, Vector& hits) {
    Vector a, b, c, m, u, t;
    load_vector(at, a);
    load_vector(at + 1, b);
    load_vector(at + 2, c);
    load_vector(at + stub_offset + 4, m);
    load_vector(at + stub_offset + 6, u);
    load_vector(at + stub_offset + 7, t);
    const auto fatbin = (a == 0x50) & (b == static_cast<std::int8_t>(0xED));
    const auto bundle = (a == '_') & (b == '_') & (c == 'C');
    const auto compressed_bundle = (a == 'C') & (b == 'C') & (c == 'O');
    const auto library_name = (a == 'l') & (b == 'i') & (c == 'b');
    const auto stub = (m == 'm') & (u == '_') & (t == 't');
    hits = fatbin | bundle | compressed_bundle | library_name | stub;
  });
}

constexpr size_t most_containers = 500'000;
constexpr size_t most_kinds = 4096;
constexpr size_t most_images = 512;
constexpr size_t most_names = limits::library_names + 1;  // one more shows that the limit was passed
constexpr std::string_view stub_suffix = "_tramp_table";

bool is_name_character(char c) { return is_alphanumeric(c) || c == '_' || c == '-' || c == '.' || c == '+'; }

bool holds(const Section& section, std::uint64_t offset) {
  return offset >= section.offset && offset - section.offset < section.size;
}

}  // namespace

void GpuScanner::feed(Bytes chunk) {
  const std::uint64_t start = fed_;
  fed_ += chunk.size();
  // Only as much of the chunk is copied as it takes to get past the seam.
  while (!carry_.empty()) {
    const std::uint64_t carried_from = position_;
    const Bytes unused = chunk.subspan(carried_from + carry_.size() - start);
    if (unused.empty()) return;
    const Bytes more = unused.first(std::min(unused.size(), std::max(wanted_, 2 * candidate_lookahead)));
    carry_.insert(carry_.end(), more.begin(), more.end());
    advance(carry_, carried_from);
    const size_t done = position_ >= start ? carry_.size() : position_ - carried_from;
    carry_.erase(carry_.begin(), carry_.begin() + static_cast<std::ptrdiff_t>(done));
  }
  if (position_ < fed_) advance(chunk, start);
  if (position_ < fed_)
    carry_.assign(chunk.begin() + static_cast<std::ptrdiff_t>(position_ - start), chunk.end());
}

void GpuScanner::advance(Bytes bytes, std::uint64_t offset) {
  while (position_ - offset + candidate_lookahead < bytes.size()) {
    const bool in_fatbin = position_ < fatbin_end_;
    if (!in_fatbin) {
      const size_t end = bytes.size() - candidate_lookahead;
      position_ = offset + find_candidate(bytes.data(), position_ - offset, end);
      if (position_ == offset + end) return;
    }
    const ByteView rest(bytes.subspan(position_ - offset), "GPU code");
    if (!(in_fatbin ? step_in_fatbin(rest) : step_at_candidate(rest))) return;
    wanted_ = 0;
  }
}

bool GpuScanner::lacks(const ByteView& rest, size_t count) {
  wanted_ = count;
  return rest.size() < count && !ended_;
}

bool GpuScanner::step_in_fatbin(const ByteView& rest) {
  const auto entry = measure_fatbin_entry(rest, fatbin_end_ - position_);
  if (entry && lacks(rest, entry->header_size)) return false;
  try {
    if (!entry || fatbin_.images.size() > most_images) throw Malformed("not an entry");
    read_fatbin_entry(rest.slice(0, entry->header_size), fatbin_);
    position_ += entry->header_size + entry->payload_size;
  } catch (const Malformed&) {
    fatbin_.partly_unreadable = true;
    position_ = fatbin_end_;
  }
  if (fatbin_end_ - position_ < fatbin_entry_size) {
    position_ = fatbin_end_;
    record(std::exchange(fatbin_, {}), fatbin_start_);
  }
  return true;
}

bool GpuScanner::step_at_candidate(const ByteView& rest) {
  const std::uint64_t room = file_size_ - position_;
  if (const auto body = fatbin_body_size(rest); body && *body < room && *body + fatbin_header_size <= room) {
    fatbin_start_ = position_;
    position_ += fatbin_header_size;
    fatbin_end_ = position_ + *body;
    return true;
  }
  if (const size_t lookahead = bundle_lookahead(rest); lookahead > 0 && !overflowed_) {
    if (lacks(rest, lookahead)) return false;
    ++recorded_;  // a false start costs as much as a bundle
    auto bundle = read_bundle(rest.slice(0, std::min(rest.size(), lookahead)));
    if (bundle && bundle->size <= room) {
      record(std::move(bundle->container), position_);
      position_ += std::max<std::uint64_t>(bundle->size, 1);
      return true;
    }
    overflowed_ = recorded_ > most_containers;
  }
  note_names(rest.text(0, candidate_lookahead));
  ++position_;
  return true;
}

void GpuScanner::note_names(std::string_view text) {
  if (text.starts_with("lib") && library_names_.size() < most_names) {
    const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_name_character));
    // Rust and Go strings have no end mark, and run into each other.
    const std::string_view version = name.substr(std::min(name.size(), name.find(".so") + 3));
    if (is_shared_object_name(name) && std::ranges::none_of(version, is_letter)) library_names_.emplace(name);
  }
  if (text.substr(stub_offset).starts_with(stub_suffix) && stubs_.size() < most_names) {
    const std::string_view head = text.substr(0, stub_offset);
    const std::string_view name = head.substr(head.rfind('\0') + 1);
    if (name.size() > 1 && name[0] == '_') stubs_.emplace(name.substr(1));
  }
}

void GpuScanner::record(GpuContainer container, std::uint64_t offset) {
  std::sort(container.images.begin(), container.images.end());
  if (++recorded_ > most_containers || offsets_.size() >= most_kinds) overflowed_ = true;
  if (!overflowed_) offsets_[std::move(container)].push_back(offset);
}

void GpuScanner::finish(Source& file, Binary& binary) {
  ended_ = true;
  if (!carry_.empty()) {
    carry_.resize(carry_.size() + candidate_lookahead);
    advance(carry_, position_);
  }
  binary.library_names.assign(library_names_.begin(), library_names_.end());
  binary.stubs.assign(stubs_.begin(), stubs_.end());

  GpuCode& code = binary.gpu;
  const ElfFacts* elf = partial_elf_of(binary);
  Section link_inputs;
  std::optional<Section> main_code;
  if (elf != nullptr &&
      (!offsets_.empty() || contains(elf->imports, "__hipRegisterFatBinary", &Import::name))) {
    for (const Section& section : read_sections(file)) {
      if (section.name == "__nv_relfatbin" && elf->is_native()) link_inputs = section;
      if (section.name == ".nv_fatbin") main_code = section;
      if (section.name == ".rocm_kpack_ref") code.unreadable = "its code is in ROCm kernel packs";
    }
  }
  for (const auto& [container, offsets] : offsets_) {
    const bool only_for_linking = container.images.empty() && !container.partly_unreadable;
    const auto loadable =
        static_cast<std::uint64_t>(std::ranges::count_if(offsets, [&](std::uint64_t offset) {
          // LTO code that the runtime does not register is linked at run time, by nvJitLink.
          const bool for_jit_link = container.has_lto && main_code && !holds(*main_code, offset);
          return !only_for_linking && !for_jit_link && !holds(link_inputs, offset);
        }));
    code.link_inputs += offsets.size() - loadable;
    if (loadable == 0) continue;
    code.groups.push_back({container, loadable});
    if (container.partly_unreadable) code.unreadable = "a container has an entry of an unknown kind";
  }
  if (overflowed_) code.unreadable = "it has too many containers to list";
}

std::optional<GpuCode> read_loose_gpu_object(Bytes head) {
  constexpr std::uint16_t cuda_machine = 190;
  constexpr std::uint16_t amdgpu_machine = 224;
  const ByteView view(head, "GPU object");
  if (head.size() < 64 || view.text(0, 4) != elf_magic) return std::nullopt;
  if (view.u16(18) == cuda_machine) return GpuCode{.groups = {{{.images = {read_cubin(view)}}, 1}}};
  if (view.u16(18) != amdgpu_machine) return std::nullopt;
  const auto image = read_code_object(view);
  GpuContainer container{.vendor = GpuContainer::Vendor::amd, .partly_unreadable = !image};
  if (image) container.images.push_back(*image);
  return GpuCode{.groups = {{container, 1}}, .unreadable = image ? "" : "it is for an unknown AMD processor"};
}

}  // namespace wheelaudit::formats
