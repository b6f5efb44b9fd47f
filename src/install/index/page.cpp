#include "wheelaudit/install/index/page.hpp"

#include <libxml/HTMLparser.h>

#include "wheelaudit/base/io/on_demand.hpp"
#include "wheelaudit/base/json.hpp"
#include "wheelaudit/formats/archive/digest.hpp"

namespace wheelaudit::install {

namespace {

Page::Link link_to(const std::string& reference) {
  return {reference, net::percent_decoded(base_name(before(reference, "?#"))),
          split_assignments(net::fragment_of(reference), "&")};
}

void require_first_version(const std::string& version, const Document& document) {
  if (!version.empty() && before(version, ".") != "1")
    throw Failure(fmt::format("{}: it has version {} of the simple API, and this wheelaudit reads version 1",
                              document.name, version));
}

// A tree of the whole page would take thirty times its size.
class JsonPageReader final : public nlohmann::json::json_sax_t {
 public:
  JsonPageReader(const Document& document, const WantsFile& wants) : document_(document), wants_(wants) {}

  Page read() {
    nlohmann::json::sax_parse(document_.text, this);
    if (!has_files_) throw no_page("it has no list of files");
    return std::move(page_);
  }

  bool null() override { return true; }
  bool boolean(bool value) override {
    if (value && is_at({"files", "", "yanked"})) link_.yanked = "";
    return other_value();
  }
  bool number_integer(number_integer_t /*value*/) override { return other_value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return other_value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return other_value(); }
  bool binary(binary_t& /*value*/) override { return other_value(); }

  bool string(string_t& value) override {
    if (is_at({"meta", "api-version"})) require_first_version(value, document_);
    if (keys_.size() < 3 || keys_[0] != "files") return other_value();
    if (keys_.size() == 4 && keys_[2] == "hashes" && formats::Digest::is_known(keys_[3]) &&
        link_.hashes.size() < most_hashes)
      link_.hashes.emplace_back(keys_[3], value);
    if (keys_.size() > 3) return true;
    if (keys_[2] == "url") link_.reference = value;
    if (keys_[2] == "filename") link_.file_name = value;
    if (keys_[2] == "requires-python") link_.requires_python = value;
    if (keys_[2] == "upload-time") link_.upload_time = value;
    if (keys_[2] == "yanked" && !value.empty()) link_.yanked = value;
    return true;
  }

  bool key(string_t& name) override {
    keys_.back() = name;
    return true;
  }
  bool start_object(size_t /*size*/) override { return enter(); }
  bool start_array(size_t /*size*/) override {
    has_files_ = has_files_ || is_at({"files"});
    return enter();
  }
  bool end_array() override {
    keys_.pop_back();
    return true;
  }
  bool end_object() override {
    keys_.pop_back();
    if (is_at({"files", ""})) add(std::exchange(link_, {}));
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    throw invalid_json(document_.name, error);
  }

 private:
  static constexpr size_t most_hashes = 32;

  Failure no_page(std::string_view reason) const {
    return Failure{fmt::format("{}: not a page of the simple API: {}", document_.name, reason)};
  }

  bool is_at(std::initializer_list<std::string_view> keys) const { return std::ranges::equal(keys_, keys); }

  bool enter() {
    if (keys_.size() == limits::nesting_depth) throw no_page("it is nested too deeply");
    keys_.emplace_back();
    return true;
  }

  bool other_value() const {
    if (is_at({"files", ""}) || is_at({"files", "", "url"}))
      throw no_page("a file must be an object with a url");
    return true;
  }

  // pip passes over a file that has no address.
  void add(Page::Link link) {
    const Page::Link plain = link_to(link.reference);
    if (link.file_name.empty()) link.file_name = plain.file_name;
    append(link.hashes, plain.hashes);
    if (!link.reference.empty() && wants_(link.file_name)) page_.links.push_back(std::move(link));
  }

  const Document& document_;
  const WantsFile& wants_;
  Page page_;
  Page::Link link_;
  Strings keys_;  // the way to the value that is being read, with none for a list
  bool has_files_ = false;
};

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
    Page::Link link = link_to(std::string(trim(values["href"])));
    link.requires_python = values["data-requires-python"];
    if (values.contains("data-yanked")) link.yanked = values["data-yanked"];
    if (wants(link.file_name)) page.links.push_back(std::move(link));
  }

  const WantsFile& wants;
  Page page;
  std::string version;
  bool has_ended = false;
  std::exception_ptr failure;
};

Page parse_html_page(const Document& document, const WantsFile& wants) {
  if (trim(document.text).empty()) return {};
  static const Libxml2 xml;
  int options = HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC;
#if LIBXML_VERSION >= 21400
  options |= HTML_PARSE_HTML5;  // it builds no tree, so no number of unclosed tags stops it
#endif
  HtmlReader reader{wants};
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

Page parse_page(const Document& document, const WantsFile& wants) {
  const std::string& type = document.content_type;
  if (type == "application/vnd.pypi.simple.v1+json") return JsonPageReader(document, wants).read();
  if (!document.url || type == "text/html" || type == "application/vnd.pypi.simple.v1+html")
    return parse_html_page(document, wants);
  throw Failure(fmt::format("{}: not a page of the simple API: its type is '{}'", document.name, type));
}

}  // namespace wheelaudit::install
