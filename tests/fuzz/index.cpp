// Fuzzes what names files: lock files and the pages of an index. Nothing is fetched. FUZZ_TARGET names the
// one to run.
#include "targets.hpp"
#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/index/lock_file.hpp"
#include "wheelaudit/index/page.hpp"
#include "wheelaudit/stack/selection.hpp"

namespace wheelaudit {
namespace {

Document remote_document(Bytes bytes, const std::string& content_type = "") {
  const Url url = Url::parse("http://127.0.0.1:1/a/");
  return {url.shown, url, std::string(as_text(bytes)), content_type};
}

template <auto read>
void fuzz_lock(Bytes bytes) {
  Fetcher fetcher({}, false);
  const std::array lists{read(remote_document(bytes), {}, fetcher)};
  const PythonInstallation python = parse_python_version("3.12");
  select_pins(lists, {{"manylinux_2_17_x86_64"}, python, markers_of(python)});
}

void fuzz_page(Bytes bytes) {
  const Document document = remote_document(
      bytes, as_text(bytes).starts_with('{') ? "application/vnd.pypi.simple.v1+json" : "text/html");
  for (const Page::Link& link : parse_page(document, [](const std::string&) { return true; }).links)
    Fetcher({}, false).locate(link.reference, Fetcher::Form::url, &document);
}

}  // namespace
}  // namespace wheelaudit

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace wheelaudit;
  static const auto target = std::map<std::string, void (*)(Bytes)>{
      {"pylock", fuzz_lock<read_pylock>},
      {"uv-lock", fuzz_lock<read_uv_lock>},
      {"page", fuzz_page}}.at(environment_variable("FUZZ_TARGET"));
  try {
    target({data, size});
  } catch (const Failure&) {
    return 0;
  }
  return 0;
}
