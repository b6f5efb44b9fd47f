// A project's page on an index lists its files (the "Simple repository API" specification). In HTML each is
// an anchor, with its hash in the fragment and the rest in `data-` attributes. In JSON each is an item of
// `files`.
#pragma once

#include "wheelaudit/install/index/fetcher.hpp"

namespace wheelaudit::install {

constexpr auto accepted_pages =
    "Accept: application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html; q=0.1, text/html; "
    "q=0.01";

struct Page {
  struct Link {
    std::string reference;
    std::string file_name;
    std::vector<std::pair<std::string, std::string>> hashes;
    std::string requires_python;
    std::optional<std::string> yanked;
    std::string upload_time;
  };

  std::string base;  // of its references, if that is not its own address
  std::vector<Link> links;
};

// Only the links whose file name is wanted are kept, so that a page takes little more memory than its text.
// Throws Failure.
using WantsFile = std::function<bool(const std::string&)>;
Page parse_page(const Document& document, const WantsFile& wants);

}  // namespace wheelaudit::install
