// What an input's binaries ask of any machine of one system, whatever their tag says. Each system derives its
// own.
#pragma once

#include "wheelaudit/analysis/imports/provider.hpp"

namespace wheelaudit::rules {

struct Needs {
  virtual ~Needs() = default;

  // For each file, the highest version in each family that the system must supply.
  virtual std::map<const File*, std::vector<VersionReport>> describe_versions() const = 0;

  // The tags that stand for the input on this system. Empty if it is not meant for it.
  std::vector<PlatformTag> tags;
  // The most lenient platform that the binaries are for. Null if there are none.
  std::unique_ptr<const analysis::Platform> platform;
  std::unique_ptr<const analysis::LoadGraph> graph;  // on that platform; never null
  analysis::LoaderConventions conventions;

  std::map<std::string, Version> highest;  // by family
  std::string symbol_tag;                  // the oldest tag that its versions allow
  std::string lowest_tag;                  // the oldest tag that it meets in all
};

}  // namespace wheelaudit::rules
