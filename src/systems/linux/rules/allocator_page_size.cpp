#include "systems/linux/rules/context.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Count, Text, Text, Count, int> jemalloc_pages{
    "jemalloc", "its jemalloc was built for pages of {}K, but {} {} {}K",
    "configure jemalloc with --with-lg-page={4}; for Rust, set JEMALLOC_SYS_WITH_LG_PAGE={4}",
    "it stops there with: <jemalloc>: Unsupported system page size"};

void check_allocator_pages(const LinuxContext& context, Findings& out) {
  const std::uint64_t in_use = context.platform.traits.page_size;
  for_each_loaded(context.graph, [&](const LinuxLoad& load, const analysis::LoadedObject& object) {
    const std::uint64_t largest = formats::elf_of(*object.file)->code.allocator_page_size;
    if (largest == 0 || largest >= in_use) return;
    out.push_back(
        {.cause = jemalloc_pages(
             largest / limits::kib, context.platform.name,
             context.platform.kind == analysis::Platform::Kind::machine ? "has" : "covers kernels with",
             in_use / limits::kib, std::countr_zero(in_use)),
         .member = object.file->member,
         .severity = context.platform.kind == analysis::Platform::Kind::bare_tag ? Severity::warning
                                                                                 : Severity::error,
         .details = {{"allocator", "jemalloc"},
                     {"built_for", static_cast<std::int64_t>(largest)},
                     {"page_size", static_cast<std::int64_t>(in_use)}}});
    context.reach.exposure_of(load).breakage.apply_to(out.back(), load.way_to(object));
  });
}

}  // namespace

extern const rules::Rule allocator_page_size{
    .id = "allocator-page-size",
    .summary = "a built-in allocator refuses a page size that the platform uses",
    .severity = "error; warning under a linux_* tag",
    .explanation =
        "jemalloc takes its page size from the machine that builds it, and stops at its first call if the "
        "kernel's is larger. Many aarch64 kernels use 16K or 64K pages. A build for 64K pages works with all "
        "three sizes. Only aarch64 code is read.",
    .example = {"An aarch64 module has a jemalloc that was built on a kernel with 4K pages.",
                "Configure jemalloc with `--with-lg-page=16`."},
    .remedy = "use a build for this page size, or a kernel with smaller pages",
    .help_for_copy = "this library was copied in, so bundle a build of it whose jemalloc is for 64K pages",
    .check_platform = on_linux<check_allocator_pages>};

}  // namespace wheelaudit::systems
