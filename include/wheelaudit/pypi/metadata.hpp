// What stands between a file's metadata and PyPI. twine validates it with packaging.metadata and sends the
// fields as a form. PyPI validates them in the same way, and adds rules of its own (warehouse's
// forklift/metadata.py).
#pragma once

#include "wheelaudit/model/cause.hpp"
#include "wheelaudit/packaging/message.hpp"

namespace wheelaudit::pypi {

struct MetadataFault {
  std::string field;
  Cause cause;
  bool stops_installers = false;  // too, so the audit of a wheel tells it without --upload
};

std::vector<MetadataFault> validate_metadata(const packaging::Message& metadata);

// Its start, to keep a message short.
std::string shortened(std::string_view value);

// The files that PyPI looks for. twine sends none before metadata 2.4, since setuptools wrote the field
// early.
std::vector<std::string_view> licence_files_of(const packaging::Message& metadata);

}  // namespace wheelaudit::pypi
