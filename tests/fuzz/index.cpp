// Fuzzes what names files: lock files and the pages of an index. Nothing is fetched. FUZZ_TARGET names the
// one to run.
#include "targets.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/install/index/lock_file.hpp"
#include "wheelaudit/install/index/page.hpp"
#include "wheelaudit/install/selection.hpp"

namespace wheelaudit {
namespace {

install::Document remote_document(Bytes bytes, const std::string& content_type = "") {
  const net::Url url = net::Url::parse("http://127.0.0.1:1/a/");
  return {url.shown, url, std::string(as_text(bytes)), content_type};
}

template <auto read>
void fuzz_lock(Bytes bytes) {
  install::Fetcher fetcher({}, false);
  const std::array lists{read(remote_document(bytes), {}, fetcher)};
  const python::PythonInstallation python = python::parse_python_version("3.12");
  install::select_pins(lists, {{"manylinux_2_17_x86_64"}, python, install::markers_of(python)});
}

void fuzz_page(Bytes bytes) {
  const install::Document document = remote_document(
      bytes, as_text(bytes).starts_with('{') ? "application/vnd.pypi.simple.v1+json" : "text/html");
  for (const install::Page::Link& link :
       install::parse_page(document, [](const std::string&) { return true; }).links)
    install::Fetcher({}, false).locate(link.reference, install::Fetcher::Form::url, &document);
}

}  // namespace
}  // namespace wheelaudit

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace wheelaudit;
  static const auto target = std::map<std::string, void (*)(Bytes)>{
      {"pylock", fuzz_lock<install::read_pylock>},
      {"uv-lock", fuzz_lock<install::read_uv_lock>},
      {"page", fuzz_page}}.at(environment_variable("FUZZ_TARGET"));
  try {
    target({data, size});
  } catch (const Failure&) {
    return 0;
  }
  return 0;
}
