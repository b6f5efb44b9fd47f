// What stands between a file's metadata and PyPI. twine validates it with packaging.metadata and sends the
// fields as a form. PyPI validates them in the same way, and adds rules of its own (warehouse's
// forklift/metadata.py).
#pragma once

#include "wheelaudit/wheel/message.hpp"

namespace wheelaudit {

struct MetadataFault {
  enum class Refuser : std::uint8_t {
    installers,  // and so does packaging.metadata
    packaging,
    pypi_alone,
  };

  Refuser refuser;
  std::string field;
  std::string message;
  std::string help;
};

std::vector<MetadataFault> validate_metadata(const Message& metadata);

// Its start, to keep a message short.
std::string quoted_value(std::string_view value);

// The files that PyPI looks for. twine sends none before metadata 2.4, since setuptools wrote the field
// early.
std::vector<std::string_view> licence_files_of(const Message& metadata);

}  // namespace wheelaudit
