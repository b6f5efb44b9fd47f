#include "wheelaudit/scan/content.hpp"

#include "scan/chunk_pipe.hpp"
#include "scan/formats.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/python/import_lines.hpp"

namespace wheelaudit::scan {

bool is_dominant(std::uint64_t size, std::uint64_t all_work, const Pool& pool) {
  return pool.threads() > 1 && size > 2 * limits::mib && size > all_work / pool.threads() * 3 / 4;
}

void scan_content(Content& content, File& file, const ScanRequest& request, Scratch& scratch,
                  ScanContext& context, ScanNotes& notes) {
  constexpr size_t chunk_size = Scratch::chunk_size;
  const bool is_source = file.member.ends_with(".py");
  const size_t at_once = is_source        ? scratch.head.span().size()
                         : !request.whole ? 4096
                         : file.size <= scratch.head.span().size() && !request.dominant ? file.size
                                                                                        : chunk_size;
  const std::span<std::uint8_t> first =
      scratch.head.span().first(std::min<std::uint64_t>(file.size, at_once));
  content.read_next(first);
  Inspection inspection = start_inspection(first.first(std::min(first.size(), chunk_size)), file, notes);
  if (!inspection.binary) python::skim_script(as_text(first), file, request.keeps_import_lines);
  const auto& inspectors = inspection.inspectors;
  const std::span<std::uint8_t> head =
      inspectors.empty()
          ? first
          : scratch.head.span().first(std::min<std::uint64_t>(file.size, scratch.head.span().size()));
  Source* source = inspectors.empty() ? nullptr : &content.prepare_rereading(head);
  if (!inspection.binary && !request.whole) return;

  formats::Digest digest(request.algorithm);
  std::uint32_t crc = 0;
  const auto hash = [&](Bytes chunk) { digest.update(chunk); };
  const auto check = [&](Bytes chunk) {
    crc = formats::update_crc(crc, chunk);
    context.bytes_done.fetch_add(chunk.size(), std::memory_order_relaxed);
  };
  ChunkPipe::Consumers consumers;
  consumers.reserve(2 + inspectors.size());
  consumers.emplace_back(std::cref(hash));
  consumers.emplace_back(std::cref(check));
  for (const auto& inspector : inspectors)
    consumers.emplace_back([&inspector](Bytes chunk) { inspector->feed(chunk); });
  ChunkPipe pipe(request.dominant ? &context.pool : nullptr, std::move(consumers));
  pipe.push(first);
  if (file.size > head.size() && scratch.ring.bytes().empty())
    scratch.ring = Buffer(ChunkPipe::depth * chunk_size);
  for (std::uint64_t done = first.size(), turn = 0; done < file.size; ++turn) {
    // One buffer, used again and again, stays in the cache.
    const size_t slot = request.dominant ? turn % ChunkPipe::depth : 0;
    std::span<std::uint8_t> chunk =
        done < head.size() ? head.subspan(done) : scratch.ring.span().subspan(slot * chunk_size);
    chunk = chunk.first(std::min<std::uint64_t>({chunk.size(), chunk_size, file.size - done}));
    content.read_next(chunk);
    pipe.push(chunk);
    done += chunk.size();
    if (!request.dominant) context.pool.take_offers();
  }
  pipe.finish();
  content.finish(crc);
  file.digest = digest.finish();

  for (const auto& inspector : inspectors) inspector->finish(*source);
  file.binary = std::move(inspection.binary);
}

void finish_tree(Tree& tree, std::vector<ScanNotes>& notes) {
  for (ScanNotes& task : notes) std::ranges::move(task.problems, std::back_inserter(tree.problems));
  tree.index();
}

}  // namespace wheelaudit::scan
