#include "wheelaudit/index/page.hpp"

#include <libxml/HTMLparser.h>

#include "wheelaudit/bytes/on_demand.hpp"
#include "wheelaudit/json/document.hpp"
#include "wheelaudit/model/path.hpp"

namespace wheelaudit {

namespace {

Page::Link link_to(const std::string& reference) {
  return {reference, percent_decoded(base_name(before(reference, "?#"))),
          split_assignments(fragment_of(reference), "&")};
}

void require_first_version(const std::string& version, const Document& document) {
  if (!version.empty() && before(version, ".") != "1")
    throw Failure(fmt::format("{}: it has version {} of the simple API, and this wheelaudit reads version 1",
                              document.name, version));
}

Page parse_json_page(const Document& document) {
  const nlohmann::json json = parse_json(document.text, document.name);
  Page page;
  try {
    if (json.contains("meta")) require_first_version(optional_text(json["meta"], "api-version"), document);
    for (const nlohmann::json& file : json.at("files").get_ref<const nlohmann::json::array_t&>()) {
      Page::Link& link = page.links.emplace_back(link_to(file.at("url")));
      if (const std::string name = optional_text(file, "filename"); !name.empty()) link.file_name = name;
      if (file.contains("hashes"))
        for (const auto& [algorithm, value] : file["hashes"].items())
          link.hashes.emplace_back(algorithm, value);
      link.requires_python = optional_text(file, "requires-python");
      const nlohmann::json yanked = file.value("yanked", nlohmann::json());
      const std::string reason = yanked.is_string() ? yanked.get<std::string>() : "";
      if (yanked == true || !reason.empty()) link.yanked = reason;
    }
  } catch (const nlohmann::json::exception& error) {
    throw Failure(fmt::format("{}: not a page of the simple API: {}", document.name, reason_of(error)));
  }
  return page;
}

struct Libxml2 {
  Libxml2() { xmlInitParser(); }

  OnDemandLibrary library{LIBXML_VERSION >= 21400 ? "libxml2.so.16" : "libxml2.so.2"};
  WHEELAUDIT_FUNCTION_OF(library, xmlInitParser);
  WHEELAUDIT_FUNCTION_OF(library, htmlCreatePushParserCtxt);
  WHEELAUDIT_FUNCTION_OF(library, htmlCtxtUseOptions);
  WHEELAUDIT_FUNCTION_OF(library, htmlParseChunk);
  WHEELAUDIT_FUNCTION_OF(library, htmlFreeParserCtxt);
};

struct HtmlReader {
  // An exception must not pass through C.
  static void start_element(void* self, const xmlChar* name, const xmlChar** attributes) {
    const auto text = [](const xmlChar* bytes) {
      return bytes != nullptr ? reinterpret_cast<const char*>(bytes) : "";
    };
    auto& reader = *static_cast<HtmlReader*>(self);
    try {
      std::map<std::string_view, std::string> values;
      for (; attributes != nullptr && *attributes != nullptr; attributes += 2)
        values[text(attributes[0])] = text(attributes[1]);
      reader.take(text(name), values);
    } catch (...) {
      reader.failure = std::current_exception();
    }
  }

  void take(std::string_view element, std::map<std::string_view, std::string>& values) {
    if (element == "meta" && values["name"] == "pypi:repository-version") version = values["content"];
    if (element == "base" && page.base.empty()) page.base = values["href"];
    if (element != "a" || values["href"].empty()) return;
    Page::Link& link = page.links.emplace_back(link_to(std::string(trim(values["href"]))));
    link.requires_python = values["data-requires-python"];
    if (values.contains("data-yanked")) link.yanked = values["data-yanked"];
  }

  Page page;
  std::string version;
  bool has_ended = false;
  std::exception_ptr failure;
};

Page parse_html_page(const Document& document) {
  if (trim(document.text).empty()) return {};
  static const Libxml2 xml;
  int options = HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC;
#if LIBXML_VERSION >= 21400
  options |= HTML_PARSE_HTML5;  // it builds no tree, so no number of unclosed tags stops it
#endif
  HtmlReader reader;
  htmlSAXHandler handler{.endDocument = [](void* self) { static_cast<HtmlReader*>(self)->has_ended = true; },
                         .startElement = HtmlReader::start_element};
  const std::unique_ptr<htmlParserCtxt, void (*)(htmlParserCtxt*)> parser(
      xml.htmlCreatePushParserCtxt(&handler, &reader, nullptr, 0, nullptr, XML_CHAR_ENCODING_UTF8),
      xml.htmlFreeParserCtxt);
  if (!parser) throw std::bad_alloc();
  xml.htmlCtxtUseOptions(parser.get(), options);
  constexpr size_t piece = limits::mib;  // it refuses to hold much more at once
  for (size_t at = 0; at <= document.text.size(); at += piece) {
    const size_t size = std::min(piece, document.text.size() - at);
    xml.htmlParseChunk(parser.get(), document.text.data() + at, static_cast<int>(size), size < piece ? 1 : 0);
  }
  if (reader.failure) std::rethrow_exception(reader.failure);
  if (!reader.has_ended) throw Failure(document.name + ": the page cannot be read to its end");
  require_first_version(reader.version, document);
  return std::move(reader.page);
}

}  // namespace

Page parse_page(const Document& document) {
  const std::string& type = document.content_type;
  if (type == "application/vnd.pypi.simple.v1+json") return parse_json_page(document);
  if (!document.url || type == "text/html" || type == "application/vnd.pypi.simple.v1+html")
    return parse_html_page(document);
  throw Failure(fmt::format("{}: not a page of the simple API: its type is '{}'", document.name, type));
}

}  // namespace wheelaudit
