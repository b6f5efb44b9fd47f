#include "wheelaudit/platform/cuda_release.hpp"

namespace wheelaudit {

namespace {

// 12 for nvidia-cublas-cu12, jax-cuda12-plugin or cupy-cuda12x.
unsigned cuda_major_in_name(const std::string& project) {
  for (const std::string& word : split_any(project, "-")) {
    const std::string_view prefix = before(word, "0123456789");
    const auto major = parse_number(word.substr(prefix.size(), 2));
    if ((prefix == "cu" || prefix == "cuda") && major >= 10) return static_cast<unsigned>(major.value_or(0));
  }
  return 0;
}

// Extras may offer several majors, and then settle nothing.
unsigned cuda_major_required(const Package& package, bool by_extras) {
  unsigned major = 0;
  for (const Requirement& requirement : package.requirements) {
    const unsigned named = requirement.is_extra == by_extras ? cuda_major_in_name(requirement.project) : 0;
    if (named != 0 && major != 0 && named != major) return 0;
    major = std::max(major, named);
  }
  return major;
}

}  // namespace

unsigned cuda_major_of(const Tree& tree, const Package* package) {
  unsigned by_ptx = 0;
  for (const File* file : tree.binaries) {
    if (file->package != package) continue;
    Strings names;
    for (const auto& slice : file->binary->slices) {
      append(names, slice->needed);
      names.push_back(slice->soname);
    }
    for (const std::string& name : names)
      if (name.starts_with("libcudart") && mentions(name, ".so."))
        return Version::parse(name.substr(name.find(".so.") + 4))[0];
    for (const GpuCode::Group& group : file->binary->gpu.groups)
      for (const GpuImage& image : group.container.images)
        if (!image.ptx_isa.empty() && file->is_native()) by_ptx = std::max(by_ptx, image.ptx_isa[0] + 4);
  }
  if (package == nullptr) return by_ptx;
  const bool uses_cuda = by_ptx != 0 || std::ranges::any_of(tree.binaries, [&](const File* file) {
                           return file->package == package && (contains(file->binary->stubs, "cudart") ||
                                                               !file->binary->gpu.groups.empty());
                         });
  if (!uses_cuda) return 0;
  for (const unsigned major :
       {cuda_major_required(*package, false), cuda_major_in_name(normal_project_name(package->name.project)),
        cuda_major_required(*package, true)})
    if (major != 0) return major;
  return by_ptx;
}

}  // namespace wheelaudit
