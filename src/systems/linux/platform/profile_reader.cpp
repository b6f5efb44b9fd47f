#include <elf.h>

#include "wheelaudit/base/json.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/systems/linux/platform/profile.hpp"

namespace wheelaudit::systems {

namespace {

Strings front_decode(const std::string& text, std::uint64_t& budget) {
  Strings words;
  for (const std::string& item : split_any(text, " ")) {
    const std::string_view previous = words.empty() ? std::string_view() : words.back();
    const std::string_view count = before(item, ":");
    const auto shared = parse_number(count);
    if (!shared || *shared > previous.size() || count == item) throw Malformed("a list of names is damaged");
    words.push_back(std::string(previous.substr(0, *shared)) + item.substr(count.size() + 1));
    if (words.back().size() >= budget) throw Malformed("its lists of names are too long");
    budget -= words.back().size();
  }
  return words;
}

class ListedExports final : public formats::Exports {
 public:
  ListedExports(Strings versions, const nlohmann::json& library, std::uint64_t& budget)
      : formats::Exports(std::move(versions)), has_symbols_(library.contains("symbols")) {
    if (!has_symbols_) return;
    for (const auto& [version, names] : library["symbols"].items())
      for (std::string& name : front_decode(names.get<std::string>(), budget))
        symbols_.emplace(std::move(name), version.substr(0, 256));
  }

  Answer defines(const formats::SymbolRequest& request) const override {
    if (!has_symbols_) return Answer::unknown;
    const auto [first, last] = symbols_.equal_range(std::string(request.name));
    return answer_of(std::any_of(first, last, [&](const auto& symbol) {
      const std::string& version = symbol.second;
      if (request.version.empty() || request.libc == Libc::musl)
        return version.empty() || version.starts_with("@@");
      return version.empty() || version.substr(version.rfind('@') + 1) == request.version;
    }));
  }

 private:
  bool has_symbols_;
  std::unordered_multimap<std::string, std::string> symbols_;
};

File read_library(const nlohmann::json& library, const Architecture* usual, std::uint64_t& budget) {
  const auto path = library.at("path").get<std::string>();
  File file{.member = path, .path = path, .origin = File::Origin::machine, .has_size = false};
  if (!library.contains("needed")) return file;
  formats::ElfFacts elf;
  elf.architecture =
      library.contains("architecture") ? find_architecture(optional_text(library, "architecture")) : usual;
  if (elf.architecture != nullptr)
    elf.header = {.is_64_bit = elf.architecture->is_64_bit,
                  .little_endian = elf.architecture->little_endian,
                  .type = ET_DYN,
                  .machine = elf.architecture->machine,
                  .flags = elf.architecture->name == "riscv64" ? formats::riscv_double_float_abi : 0U};
  elf.has_dynamic_section = true;
  elf.soname = optional_text(library, "soname");
  elf.needed = library["needed"].get<Strings>();
  elf.filters = library.value("filters", Strings());
  elf.auxiliary_filters = library.value("auxiliary_filters", Strings());
  elf.kernel_needed = Version::parse(optional_text(library, "kernel"));
  if (library.contains("rpath")) elf.rpath = optional_text(library, "rpath");
  if (library.contains("runpath")) elf.runpath = optional_text(library, "runpath");
  for (const auto& [name, versions] : library.value("needs", std::map<std::string, Strings>()))
    for (const std::string& version : versions) elf.version_needs.push_back({name, version});
  elf.version_definitions = front_decode(optional_text(library, "defines"), budget);
  elf.exports = std::make_shared<ListedExports>(elf.version_definitions, library, budget);
  file.binary = formats::make_elf_binary(std::move(elf), optional_text(library, "fault"));
  return file;
}

class CapturedFiles final : public analysis::FileSource {
 public:
  CapturedFiles(const nlohmann::json& profile, const LoaderTraits& traits)
      : complete_(profile.at("complete_folders").get<std::set<std::string>>()),
        links_(profile.at("folder_links").get<std::map<std::string, std::string>>()),
        subfolders_(traits.subfolders) {
    std::uint64_t budget = 4 * limits::profile_file;
    for (const nlohmann::json& library : profile.at("libraries"))
      libraries_.push_back(read_library(library, traits.architecture, budget));
    for (const auto& [folder, names] : profile.at("files").items()) {
      for (const auto& [name, number] : names.items()) {
        if (number.get<size_t>() >= libraries_.size())
          throw Malformed("a file refers to a library that is not there");
        by_path_[join_path(folder, name)] = &libraries_[number.get<size_t>()];
      }
    }
  }

  Strings folders() const { return {complete_.begin(), complete_.end()}; }

  analysis::Found open(const std::string& path) const override {
    const std::string folder = resolve(normal_path(parent_of(path)));
    if (const auto* found = find_in(by_path_, join_path(folder, base_name(path))))
      return {analysis::Found::Status::file, *found};
    // A subfolder that existed was captured with its parent.
    const bool known =
        complete_.contains(folder) || std::ranges::any_of(subfolders_, [&](const std::string& subfolder) {
          return folder.ends_with("/" + subfolder) &&
                 complete_.contains(resolve(folder.substr(0, folder.size() - subfolder.size() - 1)));
        });
    return {known && mentions(base_name(path), ".so") ? analysis::Found::Status::absent
                                                      : analysis::Found::Status::unknown};
  }

 private:
  std::string resolve(const std::string& folder) const { return value_or(links_, folder, folder); }

  std::set<std::string> complete_;
  std::map<std::string, std::string> links_;
  Strings subfolders_;
  std::vector<File> libraries_;
  std::unordered_map<std::string, const File*> by_path_;
};

LoaderTraits read_traits(const nlohmann::json& profile) {
  const auto architecture = profile.at("architecture").get<std::string>();
  const auto family = profile.at("libc").at("family").get<std::string>();
  const nlohmann::json& loader = profile.at("loader");
  LoaderTraits traits{.libc = family == "musl" ? Libc::musl : Libc::glibc,
                      .version = Version::parse(profile["libc"].at("version").get<std::string>()),
                      .architecture = find_architecture(architecture),
                      .interpreter = loader.at("path").get<std::string>(),
                      .page_size = profile.at("page_size").get<std::uint64_t>(),
                      .isa_level = profile.at("cpu_level").get<int>(),
                      .kernel = Version::parse(optional_text(loader, "kernel")),
                      .lib_token = optional_text(loader, "lib_token"),
                      .subfolders = loader.at("subfolders").get<Strings>(),
                      .platform_token = loader.value("platform_token", architecture)};
  if (traits.architecture == nullptr) throw Malformed("unknown architecture " + architecture);
  if (family != name_of(traits.libc) || traits.version.empty())
    throw Malformed("libc has no known family and version");
  if (!std::has_single_bit(traits.page_size)) throw Malformed("page_size is not a power of two");
  const auto flags = loader.at("behaviours").get<Strings>();
  for (const Behaviour& behaviour : behaviours()) traits.*behaviour.flag = contains(flags, behaviour.name);
  // A profile of an earlier release does not have these flags.
  traits.spends_all_static_tls |=
      LoaderTraits::of_release(traits.libc, traits.version, *traits.architecture, false)
          .spends_all_static_tls;
  traits.searches_hwcaps |= traits.checks_isa_level || mentions(join(traits.subfolders, " "), "glibc-hwcaps");
  return traits;
}

python::PythonInstallation read_python(const nlohmann::json& stored) {
  python::PythonInstallation python{.executable = optional_text(stored, "executable"),
                                    .implementation = optional_text(stored, "implementation"),
                                    .version = Version::parse(optional_text(stored, "version")),
                                    .free_threaded = stored.value("free_threaded", false),
                                    .release = Version::parse(optional_text(stored, "release")),
                                    .abi = optional_text(stored, "abi")};
  python.refused_glibcs = transformed(stored.value("refused_manylinux", Strings()), Version::parse);
  return python;
}

// A profile of the first release has only the level, which rules out the mark of each higher one.
Cpu read_cpu(const nlohmann::json& profile, const Machine& machine) {
  const std::string_view architecture = machine.traits.architecture->name;
  const std::string name = "the CPU of " + machine.name;
  if (const auto stored = profile.find("cpu_extensions"); stored != profile.end())
    return stored->is_null() ? Cpu()
                             : cpu_with(name, architecture, Extensions::named(stored->get<Strings>()));
  if (architecture != "x86_64") return {};
  const Extensions has = of_x86_level(machine.traits.isa_level);
  return {name, "x86_64", has, (Extension::sse4_2 | Extension::avx2 | Extension::avx512) - has};
}

std::unique_ptr<Machine> read_machine(const nlohmann::json& profile) {
  auto machine = std::make_unique<Machine>();
  machine->name = profile.at("name").get<std::string>();
  machine->traits = read_traits(profile);
  machine->os =
      profile.contains("package_manager")
          ? OperatingSystem{optional_text(profile, "system"), optional_text(profile, "package_manager")}
          : parse_os_release("", machine->traits);
  machine->cpu = read_cpu(profile, *machine);
  machine->is_in_fips_mode = profile.value("fips", false);
  machine->library_path = profile.at("library_path").get<Strings>();
  machine->default_folders = profile.at("default_folders").get<Strings>();
  if (const nlohmann::json& python = profile.at("python"); !python.is_null())
    machine->python = read_python(python);
  machine->preloads = profile.value("preloads", Strings());
  for (const nlohmann::json& card : profile.at("gpus"))
    machine->gpus.push_back({optional_text(card, "name"), card.at("target").get<std::string>()});
  machine->gpu_driver = Version::parse(optional_text(profile, "driver"));
  for (const auto& [folder, names] : profile.at("cache").get<std::map<std::string, Strings>>())
    for (const std::string& name : names) machine->cache[name].push_back(join_path(folder, name));
  const auto files = std::make_shared<CapturedFiles>(profile, machine->traits);
  machine->other_folders = files->folders();
  machine->files = files;
  return machine;
}

}  // namespace

std::unique_ptr<Machine> parse_profile(std::string_view text, const std::string& what) {
  const nlohmann::json profile = parse_json(decode_text_file(text), what);
  try {
    if (!profile.is_object() || !profile.contains("schema")) throw Malformed("it has no schema number");
    if (profile["schema"].is_number() && profile["schema"] > profile_schema)
      throw Failure(fmt::format(
          "{}: the profile has schema {}, and this wheelaudit reads up to {}; use a newer wheelaudit", what,
          profile["schema"].dump(), profile_schema));
    if (profile["schema"] != profile_schema || optional_text(profile, "kind") != "host-profile")
      throw Malformed("its schema or kind is not that of a profile");
    return read_machine(profile);
  } catch (const nlohmann::json::exception& error) {
    throw Failure(fmt::format("{}: malformed host profile: {}", what, reason_of(error)));
  } catch (const Malformed& error) {
    throw Failure(
        fmt::format("{}: not a host profile as `wheelaudit host` writes it: {}", what, error.what()));
  }
}

}  // namespace wheelaudit::systems
