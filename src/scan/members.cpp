#include "scan/members.hpp"

#include "wheelaudit/formats/archive/seekable_member.hpp"
#include "wheelaudit/packaging/layout.hpp"

namespace wheelaudit::scan {

namespace {

constexpr CauseType<Text> member_damaged{"damaged", "the member is damaged: {}", formats::download_again};

class MemberContent final : public Content {
 public:
  MemberContent(formats::BlockReader& reader, Scratch& scratch, const formats::ZipEntry& entry,
                std::vector<Problem>& problems)
      : scratch_(scratch), stream_(reader, scratch_.inflater, entry, problems) {}

  void read_next(std::span<std::uint8_t> out) override {
    if (seekable_) seekable_->mark();
    stream_.read(out);
  }
  Source& prepare_rereading(Bytes head) override {
    return seekable_.emplace(stream_, head, scratch_.checkpoints, scratch_.ring);
  }
  void finish(std::uint32_t crc) override { stream_.finish(crc); }

 private:
  Scratch& scratch_;
  formats::MemberStream stream_;
  std::optional<formats::SeekableMember> seekable_;
};

class MemberReader final : public FileReader {
 public:
  MemberReader(std::shared_ptr<Source> wheel, std::vector<formats::ZipEntry> entries, PackedMembers kept)
      : wheel_(std::move(wheel)), entries_(std::move(entries)), kept_(std::move(kept)) {
    for (const auto& [index, packed] : kept_) entries_[index].end -= std::exchange(entries_[index].offset, 0);
  }

  bool read(size_t index, const File& file, const Visit& visit) override {
    // `repair` adds members, and replaces some.
    if (index >= entries_.size() || entries_[index].size != file.size) return false;
    try {
      formats::for_each_chunk(*source_of(index), entries_[index],
                              [&](Bytes chunk) { visit(as_text(chunk)); });
    } catch (const Malformed&) {
      return false;
    }
    return true;
  }

  void read_at_random(size_t index, const File& file, const std::function<void(Source&)>& use) override {
    if (index >= entries_.size() || entries_[index].size != file.size) return;
    const BorrowedScratch borrowed(file.size);
    Scratch& scratch = *borrowed;
    const std::shared_ptr<Source> source = source_of(index);
    formats::BlockReader reader(*source, scratch.packed.span(), entries_[index].end);
    std::vector<Problem> found_by_the_scan;
    try {
      formats::MemberStream stream(reader, scratch.inflater, entries_[index], found_by_the_scan);
      const std::span<std::uint8_t> head =
          scratch.head.span().first(std::min(file.size, limits::member_head));
      stream.read(head);
      Buffer discard(formats::BlockReader::block_size);
      formats::SeekableMember member(stream, head, scratch.checkpoints, discard);
      member.mark();
      use(member);
    } catch (const Malformed&) {
      return;
    }
  }

 private:
  std::shared_ptr<Source> source_of(size_t index) const {
    const Buffer* packed = find_in(kept_, index);
    return packed != nullptr ? std::make_shared<MemorySource>(packed->bytes()) : wheel_;
  }

  std::shared_ptr<Source> wheel_;
  std::vector<formats::ZipEntry> entries_;  // the offsets of those that are kept count from their own start
  PackedMembers kept_;
};

// They are still to be filled.
PackedMembers room_for_python(const formats::ZipDirectory& directory) {
  PackedMembers room;
  std::uint64_t size = 0;
  for (const std::uint32_t index : directory.by_offset) {
    const formats::ZipEntry& entry = directory.entries[index];
    if (!entry.readable || !entry.name.ends_with(".py")) continue;
    if (size += entry.end - entry.offset; size > limits::packed_python_kept) break;
    room.emplace(index, entry.end - entry.offset);
  }
  return room;
}

// Members that lie together in the file, and are read by one task.
struct Run {
  size_t number = 0;
  std::span<const std::uint32_t> members;
  std::uint64_t cost = 0;
  std::uint64_t packed_size = 0;
};

// In the order of the file.
std::vector<Run> runs_of(const formats::ZipDirectory& directory) {
  constexpr std::uint64_t cost_of_a_member = 2 * limits::kib;
  constexpr std::uint64_t cost_of_a_run = Scratch::small_file;
  std::vector<Run> runs;
  for (const std::uint32_t& index : directory.by_offset) {
    const formats::ZipEntry& entry = directory.entries[index];
    const std::uint64_t cost = entry.size + cost_of_a_member;
    if (runs.empty() || runs.back().cost + cost > cost_of_a_run) runs.push_back({runs.size(), {&index, 0}});
    Run& run = runs.back();
    run.members = {run.members.data(), run.members.size() + 1};
    run.cost += cost;
    run.packed_size += entry.readable ? entry.packed_size : 0;
  }
  return runs;
}

// A batch lies within `reach` bytes, unless it is one run, and starts with its largest.
std::vector<std::span<Run>> batches_of(std::span<Run> runs, std::uint64_t reach) {
  std::vector<std::span<Run>> batches;
  while (!runs.empty()) {
    size_t count = 1;
    for (std::uint64_t size = runs[0].packed_size; count < runs.size(); ++count)
      if (size += runs[count].packed_size; size > reach) break;
    std::ranges::stable_sort(batches.emplace_back(runs.first(count)), std::greater{}, &Run::cost);
    runs = runs.subspan(count);
  }
  return batches;
}

}  // namespace

std::shared_ptr<FileReader> make_member_reader(std::shared_ptr<Source> wheel,
                                               std::vector<formats::ZipEntry> entries, PackedMembers kept) {
  return std::make_shared<MemberReader>(std::move(wheel), std::move(entries), std::move(kept));
}

PackedMembers scan_members(Delivery& delivery, const formats::ZipDirectory& directory, Tree& tree,
                           File::Origin origin, ScanContext& context) {
  Source& file = delivery.start();
  PackedMembers kept =
      delivery.is_remote() && origin == File::Origin::input ? room_for_python(directory) : PackedMembers();
  const Package& package = *tree.wheel();
  std::unordered_map<std::string_view, std::string_view> unusual_algorithms;
  if (package.record) unusual_algorithms = package.record->unusual_algorithms();
  std::vector<Run> runs = runs_of(directory);
  std::vector<ScanNotes> notes(runs.size() + 1);
  tree.files.resize(directory.entries.size());
  context.bytes_known += directory.unpacked_size;
  if (origin == File::Origin::input) context.packed_bytes_known += file.size();

  const auto scan_member = [&](formats::BlockReader& reader, Scratch& scratch, const formats::ZipEntry& entry,
                               File& member, ScanNotes& found, std::uint64_t all_work) {
    member = {.member = entry.name,
              .path = packaging::installed_path(entry.name, tree.site_packages),
              .size = entry.size,
              .package = &package,
              .origin = origin,
              .damaged = !entry.readable,
              .is_folder = entry.is_folder(),
              .is_executable = (entry.mode & File::executable_bits) != 0};
    if (member.damaged) return;
    const ScanRequest request{.algorithm = value_or(unusual_algorithms, entry.name, "sha256"),
                              .dominant = is_dominant(entry.size, all_work, context.pool),
                              .keeps_import_lines = origin == File::Origin::input};
    try {
      MemberContent content(reader, scratch, entry, found.problems);
      scan_content(content, member, request, scratch, context, found);
    } catch (const Malformed& error) {
      member.damaged = true;
      found.problems.push_back({Problem::Kind::corrupt, entry.name, member_damaged(error.what())});
    }
    context.pool.take_offers();
  };
  const auto scan_run = [&](const Run& run, std::uint64_t all_work) {
    const BorrowedScratch scratch(run.cost);
    formats::BlockReader reader(file, scratch->packed.span(), directory.entries[run.members.back()].end);
    for (const std::uint32_t index : run.members) {
      const formats::ZipEntry& entry = directory.entries[index];
      if (const auto room = kept.find(index); room != kept.end())
        file.copy(entry.offset, room->second.span());
      scan_member(reader, *scratch, entry, tree.files[index], notes[run.number], all_work);
    }
  };
  const auto ask_libzip = [&] { formats::compare_with_libzip(file, directory, notes.back().problems); };
  if (runs.size() <= 1) {  // not worth a thread
    ask_libzip();
    if (!runs.empty()) scan_run(runs[0], directory.unpacked_size);
  } else {
    for (const std::span<Run> batch : batches_of(runs, delivery.reach())) {
      std::uint64_t all_work = 0;
      for (const Run& run : batch) all_work += run.cost;
      const size_t others = batch.data() == runs.data() ? 1 : 0;
      context.pool.for_each(batch.size() + others, [&](size_t task) {
        task == 1 && others == 1 ? ask_libzip() : scan_run(batch[task == 0 ? 0 : task - others], all_work);
      });
    }
  }
  // The rules on so large a wheel need the memory more than the next scan needs the time.
  if (directory.unpacked_size > 512 * limits::mib) free_idle_scratch();
  finish_tree(tree, notes);
  return kept;
}

}  // namespace wheelaudit::scan
