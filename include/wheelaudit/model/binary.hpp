// What one pass over a native file found, in terms that every format shares.
#pragma once

#include "wheelaudit/model/code_facts.hpp"
#include "wheelaudit/model/gpu_code.hpp"
#include "wheelaudit/model/tag.hpp"

namespace wheelaudit::inline model {

struct BinaryReport;

// The code for one CPU. An ELF file is one slice, and a universal Mach-O file holds several. The reader of a
// format derives its own facts from this, and only the systems that load the format look at those.
struct Slice {
  virtual ~Slice() = default;

  // As wheel tags spell it.
  virtual std::string architecture_name() const = 0;
  // A program or library that a loader model can load.
  virtual bool is_native() const { return false; }
  virtual bool is_program() const { return false; }
  // Whether another binary could name it as a library.
  virtual bool is_linkable() const { return false; }
  virtual bool can_share_process(const Slice& /*other*/) const { return false; }
  // Whether its code can open a library by name, or import a Python module.
  virtual bool opens_libraries() const { return false; }
  virtual bool imports_modules() const { return false; }
  // What it needs of Python's C API, and whether it exports a symbol. Names are spelt as in C.
  virtual std::vector<std::string_view> python_imports() const { return {}; }
  virtual bool defines(std::string_view /*name*/) const { return false; }
  // Adds what `show` tells of this format alone.
  virtual void describe(BinaryReport& /*report*/) const {}

  std::string soname;  // what it calls itself
  Strings needed;
  Strings optional;             // libraries that it loads without: weak ones, and delayed ones
  Strings module_entry_points;  // the PyInit_* and PyModExport_* that it defines
  CodeFacts code;
};

using Slices = std::vector<std::shared_ptr<const Slice>>;

struct Binary {
  enum class Format : std::uint8_t { elf, mach_o, pe, static_archive, gpu_code, web_assembly };

  // Code for a system that does not use ELF. Only its CPUs are read, unless its wheel is tagged for that
  // system.
  bool is_foreign() const {
    return format == Format::mach_o || format == Format::pe || format == Format::web_assembly;
  }
  Strings cpus() const;

  Format format = Format::elf;
  Slices slices;
  std::string fault;  // why it could not be read to the end; its slices then hold what came before
  GpuCode gpu;
  Strings library_names;  // strings such as libcuda.so.1
  Strings stubs;          // libraries behind generated dlopen stubs, such as cudart
};

// What the loader of a tag's system takes.
Binary::Format format_for(const PlatformTag& tag);

}  // namespace wheelaudit::inline model
