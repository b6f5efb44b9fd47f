#include <LIEF/MachO/Binary.hpp>
#include <LIEF/MachO/BinaryParser.hpp>
#include <LIEF/MachO/BuildVersion.hpp>
#include <LIEF/MachO/DylibCommand.hpp>
#include <LIEF/MachO/RPathCommand.hpp>
#include <LIEF/MachO/VersionMin.hpp>

#include "formats/macho/tables.hpp"
#include "wheelaudit/base/io/lief.hpp"

namespace wheelaudit::formats {

namespace {

namespace lief = LIEF::MachO;
using CommandType = lief::LoadCommand::TYPE;

// No tag or loader looks at the patch release.
Version release_of(const std::array<std::uint32_t, 3>& parts) { return {parts[0], parts[1]}; }

// From macOS 15, a command may have a marker in place of its time stamp, and flags after its fields.
MachOFacts::Dylib dylib_of(const lief::DylibCommand& command) {
  constexpr std::uint32_t use_marker = 0x1A741800;
  constexpr std::uint32_t weak_flag = 1;
  constexpr std::uint32_t reexport_flag = 2;
  const bool has_flags = command.timestamp() == use_marker && command.name_offset() == 28;
  const std::uint32_t flags =
      has_flags ? ByteView({command.data().data(), command.data().size()}, "load command").u32(24) : 0;
  return {command.name(), command.command() == CommandType::LOAD_WEAK_DYLIB || (flags & weak_flag) != 0,
          command.command() == CommandType::REEXPORT_DYLIB || (flags & reexport_flag) != 0};
}

// These older commands have no name for the simulator, which is told by its CPU.
AppleSystem system_of(const lief::VersionMin& command, const std::string& cpu) {
  if (command.command() == CommandType::VERSION_MIN_MACOSX) return AppleSystem::macos;
  return cpu == "x86_64" || cpu == "i386" ? AppleSystem::ios_simulator : AppleSystem::ios;
}

void use_command(const lief::LoadCommand& command, MachOFacts& facts) {
  if (const auto* dylib = command.cast<lief::DylibCommand>()) {
    if (command.command() == CommandType::ID_DYLIB)
      facts.soname = dylib->name();
    else
      facts.dylibs.push_back(dylib_of(*dylib));
  } else if (const auto* rpath = command.cast<lief::RPathCommand>()) {
    facts.rpaths.push_back(rpath->path());
  } else if (const auto* build = command.cast<lief::BuildVersion>()) {
    facts.builds.push_back(
        {static_cast<AppleSystem>(build->platform()), release_of(build->minos()), release_of(build->sdk())});
  } else if (const auto* old = command.cast<lief::VersionMin>()) {
    facts.builds.push_back({system_of(*old, facts.cpu), release_of(old->version()), release_of(old->sdk())});
  } else {
    throw Malformed("it has a load command of an unknown kind");
  }
}

}  // namespace

void decode_load_commands(const SliceLayout& layout, MachOFacts& facts) {
  silence_lief();
  const auto binary = lief::BinaryParser::parse(layout.for_decoder.bytes(), lief::ParserConfig::quick());
  if (!binary || binary->commands().size() != binary->header().nb_cmds())
    throw Malformed("its load commands cannot be decoded");
  for (const lief::LoadCommand& command : binary->commands()) use_command(command, facts);
  if (facts.builds.empty()) facts.builds.push_back({AppleSystem::macos});
  for (const MachOFacts::Dylib& dylib : facts.dylibs)
    (dylib.is_weak ? facts.optional : facts.needed).push_back(dylib.name);

  using enum lief::Header::FILE_TYPE;
  const lief::Header& header = binary->header();
  facts.has_two_level_names = header.has(lief::Header::FLAGS::TWOLEVEL);
  facts.type = header.file_type() == EXECUTE  ? MachOFacts::Type::program
               : header.file_type() == BUNDLE ? MachOFacts::Type::bundle
                                              : MachOFacts::Type::library;
}

}  // namespace wheelaudit::formats
