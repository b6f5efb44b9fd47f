// Which CUDA a package was built for.
#include "wheelaudit/analysis/platform/gpus.hpp"
#include "wheelaudit/base/table.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::analysis {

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

// The columns of cuda-libraries.tsv, from the fourth on.
constexpr std::array tabled_majors{11U, 12U, 13U};
constexpr size_t first_major_column = 3;

const std::vector<Row>& toolkit_libraries() {
  static const std::vector<Row> rows = read_table("cuda-libraries.tsv");
  return rows;
}

// 0 unless just one passes.
unsigned only_major_that(const std::function<bool(unsigned)>& passes) {
  return std::ranges::count_if(tabled_majors, passes) == 1 ? *std::ranges::find_if(tabled_majors, passes) : 0;
}

// 13 for libcublas.so.13 and for libcufft.so.12.
unsigned cuda_major_of_library(std::string_view name) {
  const size_t at = name.find(".so.");
  if (!name.starts_with("libcu") || at == std::string_view::npos) return 0;
  const Version suffix = Version::parse(name.substr(at + 4));
  if (name.starts_with("libcudart")) return suffix[0];
  const auto row = std::ranges::find(toolkit_libraries(), library_stem(name).substr(3),
                                     [](const Row& each) { return each[0]; });
  return row == toolkit_libraries().end() ? 0 : only_major_that([&](unsigned major) {
    const Version tabled = Version::parse(row->at(first_major_column + major - tabled_majors[0]));
    return !tabled.empty() && tabled[0] == suffix[0];
  });
}

// From CUDA 13 on, the toolkit's wheels have no major in their names.
unsigned cuda_major_of_requirement(const Requirement& requirement) {
  constexpr unsigned most_minors = 10;
  const auto is_its_wheel = [&](const Row& row) {
    return requirement.project == fmt::format("nvidia-{}", row[2]);
  };
  if (std::ranges::any_of(toolkit_libraries(), is_its_wheel)) return tabled_majors.back();
  if (requirement.project != "cuda-toolkit") return cuda_major_in_name(requirement.project);
  const std::string_view pinned = requirement.specifier.starts_with("==")
                                      ? before(std::string_view(requirement.specifier).substr(2), ".")
                                      : "";
  return only_major_that([&](unsigned major) {
    return parse_number(pinned) == major ||
           std::ranges::any_of(std::views::iota(0U, most_minors), [&](unsigned minor) {
             return packaging::ProjectVersion::parse(fmt::format("{}.{}.1", major, minor))
                 ->satisfies(requirement.specifier);
           });
  });
}

// Extras may offer several majors, and then settle nothing.
unsigned cuda_major_required(const Package& package, bool by_extras) {
  unsigned major = 0;
  for (const Requirement& requirement : package.requirements) {
    const unsigned named = requirement.is_extra == by_extras ? cuda_major_of_requirement(requirement) : 0;
    if (named != 0 && major != 0 && named != major) return 0;
    major = std::max(major, named);
  }
  return major;
}

// What the binaries of one package show. It may hold a build for each major, and then the oldest counts.
struct CudaSigns {
  void add(const File& file) {
    for (const auto& slice : file.binary->slices) {
      add_library(slice->soname);
      for (const std::string& name : slice->needed) add_library(name);
    }
    uses_cuda = uses_cuda || contains(file.binary->stubs, "cudart") || !file.binary->gpu.groups.empty();
    if (!file.is_native() || file.binary->gpu.groups.empty()) return;
    bool is_from_13 = false;
    for (const GpuCode::Group& group : file.binary->gpu.groups) {
      for (const GpuImage& image : group.container.images) {
        if (!image.ptx_isa.empty()) by_ptx = std::max(by_ptx, image.ptx_isa[0] + 4);
        is_from_13 = is_from_13 || image.is_from_cuda_13;
      }
    }
    are_all_from_13 = are_all_from_13.value_or(true) && is_from_13;
  }

  void add_library(std::string_view name) {
    if (const unsigned major = cuda_major_of_library(name);
        major != 0 && (by_libraries == 0 || major < by_libraries))
      by_libraries = major;
  }

  unsigned by_code() const { return std::max(by_ptx, are_all_from_13 == true ? 13U : 0U); }

  unsigned by_libraries = 0;
  unsigned by_ptx = 0;
  std::optional<bool> are_all_from_13;
  bool uses_cuda = false;
};

}  // namespace

unsigned cuda_major_of(const Tree& tree, const Package* package) {
  CudaSigns signs;
  for (const File* file : tree.binaries)
    if (file->package == package) signs.add(*file);
  if (signs.by_libraries != 0) return signs.by_libraries;
  if (package == nullptr || !signs.uses_cuda) return signs.by_code();
  for (const unsigned major :
       {cuda_major_required(*package, false), cuda_major_in_name(normal_project_name(package->name.project)),
        cuda_major_required(*package, true)})
    if (major != 0) return major;
  return signs.by_code();
}

}  // namespace wheelaudit::analysis
