#include "wheelaudit/net/transfer.hpp"

#include <chrono>
#include <cmath>

#include "net/curl.hpp"
#include "wheelaudit/base/io/files.hpp"

namespace wheelaudit::net {

namespace {

// The libcurl that comes with the program knows only the certificates of the machine that built it.
std::pair<std::string, std::string> certificate_file_and_folder(const NetworkSettings& settings) {
  for (const std::string& given : {settings.certificates, environment_variable("REQUESTS_CA_BUNDLE"),
                                   environment_variable("CURL_CA_BUNDLE")})
    if (!given.empty())
      return type_of(given) == FileType::folder ? std::pair(std::string(), given)
                                                : std::pair(given, std::string());
  std::pair as_openssl(environment_variable("SSL_CERT_FILE"), environment_variable("SSL_CERT_DIR"));
  if (!as_openssl.first.empty() || !as_openssl.second.empty()) return as_openssl;
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"})
    if (type_of(file) == FileType::regular) return {file, ""};
  return {"", "/etc/ssl/certs"};
}

std::string describe_status(long status, bool has_login, bool uses_netrc) {
  if (status == 401 && has_login) return "the server refuses the user name and password (HTTP 401)";
  if (status == 401 && !uses_netrc)
    return "the server asks for a login (HTTP 401), and netrc is used only if --config names the "
           "configuration that chose the index";
  if (status == 401) return "the server asks for a login (HTTP 401); give it in the address, or in ~/.netrc";
  if (status == 403) return "the server refuses access (HTTP 403)";
  if (status == 404 || status == 410) return fmt::format("the server has no such file (HTTP {})", status);
  if (status == 407) return "the proxy asks for a login (HTTP 407)";
  if (status == 429) return "the server says that there are too many requests (HTTP 429)";
  return fmt::format("the server answers HTTP {}", status);
}

class Transfer {
 public:
  Transfer(CURL* handle, const Url& url, const NetworkSettings& settings, const HttpRequest& request)
      : handle_(handle), url_(url), settings_(settings), request_(request) {}

  Attempted run(const Strings& cookies) {
    curl_.curl_easy_reset(handle_);
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_.curl_slist_free_all);
    Strings lines = request_.start();
    // Without it, a server may compress a wheel (section 12.5.3).
    if (!request_.may_be_compressed) lines.emplace_back("Accept-Encoding: identity");
    for (const std::string& header : lines)
      headers.reset(curl_.curl_slist_append(headers.release(), header.c_str()));
    set(CURLOPT_HTTPHEADER, headers.get());
    set_route();
    set_trust();
    set_cookies(cookies);
    set_callbacks();
    const CURLcode code = curl_.curl_easy_perform(handle_);
    if (failure_) std::rethrow_exception(failure_);
    if (code == CURLE_OK && !has_head_) take_head();
    if (!result_.location.empty()) return result_;
    if (has_head_ && !result_.reply.is_success())
      blame_status();
    else if (code != CURLE_OK && !has_enough_)
      blame_connection(code);
    return result_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void set(CURLoption option, auto value) { curl_.curl_easy_setopt(handle_, option, value); }
  void set_text(CURLoption option, const std::string& text) {
    set(option, text.empty() ? nullptr : text.c_str());
  }

  void set_route() {
    set_text(CURLOPT_URL, url_.address);
    set(CURLOPT_USERAGENT, "wheelaudit/" WHEELAUDIT_VERSION);
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_CONNECTTIMEOUT_MS, std::lround(settings_.timeout * 1000));
    if (!settings_.proxy.empty() || !settings_.uses_proxy_variables) {
      set(CURLOPT_PROXY, settings_.proxy.c_str());
      set(CURLOPT_NOPROXY, "");
    } else if (url_.origin.starts_with("http:") && environment_variable("http_proxy").empty()) {
      set_text(CURLOPT_PROXY, environment_variable("HTTP_PROXY"));  // pip reads it, and libcurl does not
    }
    if (request_.may_be_compressed) set(CURLOPT_ACCEPT_ENCODING, "");
  }

  void set_trust() {
    const auto [file, folder] = certificate_file_and_folder(settings_);
    for (const CURLoption option : {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO}) set_text(option, file);
    for (const CURLoption option : {CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH}) set_text(option, folder);
    set_text(CURLOPT_SSLCERT, settings_.client_certificate);
    if (contains(settings_.trusted_hosts, url_.host) ||
        contains(settings_.trusted_hosts, url_.host + ":" + url_.port))
      for (const CURLoption option : {CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST}) set(option, 0L);
    if (url_.login && url_.login->second.empty()) {
      // libcurl asks netrc for a password only if the name is in the address.
      const std::string name = percent_encoded(url_.login->first, [](char c) { return !is_alphanumeric(c); });
      set_text(CURLOPT_URL, std::string(url_.address).insert(url_.address.find("//") + 2, name + "@"));
    } else if (url_.login) {
      set(CURLOPT_USERNAME, url_.login->first.c_str());
      set(CURLOPT_PASSWORD, url_.login->second.c_str());
    }
    set(CURLOPT_NETRC, settings_.uses_netrc ? CURL_NETRC_OPTIONAL : CURL_NETRC_IGNORED);
    set_text(CURLOPT_NETRC_FILE, environment_variable("NETRC"));
  }

  void set_cookies(const Strings& cookies) {
    set(CURLOPT_COOKIEFILE, "");  // turns them on
    set(CURLOPT_COOKIELIST, "ALL");
    for (const std::string& cookie : cookies) set_text(CURLOPT_COOKIELIST, cookie);
  }

  Strings held_cookies() const {
    curl_slist* first = nullptr;
    curl_.curl_easy_getinfo(handle_, CURLINFO_COOKIELIST, &first);
    const std::unique_ptr<curl_slist, void (*)(curl_slist*)> owner(first, curl_.curl_slist_free_all);
    Strings cookies;
    for (const curl_slist* each = first; each != nullptr; each = each->next) cookies.emplace_back(each->data);
    return cookies;
  }

  void set_callbacks() {
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_ERRORBUFFER, complaint_.data());
    set(CURLOPT_BUFFERSIZE, long{256 * limits::kib});
    set(CURLOPT_WRITEDATA, this);
    set(
        CURLOPT_WRITEFUNCTION, +[](char* data, size_t /*one*/, size_t size, void* self) {
          return static_cast<Transfer*>(self)->take(as_bytes({data, size})) ? size : 0;
        });
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFODATA, this);
    set(
        CURLOPT_XFERINFOFUNCTION, +[](void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
          return static_cast<Transfer*>(self)->must_stop() ? 1 : 0;
        });
  }

  std::string header(const char* name) const {
    curl_header* found = nullptr;
    return curl_.curl_easy_header(handle_, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value
                                                                                           : "";
  }

  void take_head() {
    has_head_ = true;
    HttpReply& reply = result_.reply;
    long version = 0;
    curl_.curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &reply.status);
    curl_.curl_easy_getinfo(handle_, CURLINFO_HTTP_VERSION, &version);
    reply.address = url_.address;
    if (contains(std::array{301L, 302L, 303L, 307L, 308L}, reply.status))
      result_.location = header("Location");
    if (!header("Set-Cookie").empty()) result_.cookies = held_cookies();
    reply.content_type = lower(trim(before(header("Content-Type"), ";")));
    reply.content_range = header("Content-Range");
    reply.length = parse_number(header("Content-Length"));
    reply.has_marked_end = reply.length || version >= CURL_HTTP_VERSION_2_0 ||
                           mentions(lower(header("Transfer-Encoding")), "chunked");
    reply.etag = header("ETag");
    reply.last_modified = header("Last-Modified");
    const time_t modified = curl_.curl_getdate(reply.last_modified.c_str(), nullptr);
    reply.is_date_strong =
        modified >= 0 && curl_.curl_getdate(header("Date").c_str(), nullptr) > modified + 1;
    if (reply.is_success()) request_.take_head(reply);
  }

  // An exception must not pass through C.
  bool take(Bytes bytes) {
    try {
      if (!has_head_) take_head();
      const Clock::time_point start = Clock::now();
      // The short body of a redirect is passed over, so that its connection can be used again.
      has_enough_ = result_.reply.is_success() ? !request_.take_body(bytes)
                                               : result_.location.empty() || received_ > 64 * limits::kib;
      last_progress_ += Clock::now() - start;  // a slow reader is no stall
      if (received_ / limits::kib != (received_ + bytes.size()) / limits::kib) last_progress_ = Clock::now();
      received_ += bytes.size();
      return !has_enough_;
    } catch (...) {
      failure_ = std::current_exception();
      return false;
    }
  }

  bool must_stop() {
    has_enough_ = has_enough_ || (request_.is_cancelled != nullptr && *request_.is_cancelled);
    return has_enough_ ||
           std::chrono::duration<double>(Clock::now() - last_progress_).count() > settings_.timeout;
  }

  // Those that pip tries again, and 408, 429 and 504.
  void blame_status() {
    constexpr std::array passing{408L, 429L, 500L, 502L, 503L, 504L, 520L, 527L};
    curl_off_t wait = 0;
    curl_.curl_easy_getinfo(handle_, CURLINFO_RETRY_AFTER, &wait);
    result_.retry_after = wait;
    result_.fault =
        contains(passing, result_.reply.status) ? Attempted::Fault::passing : Attempted::Fault::lasting;
    result_.reason = describe_status(result_.reply.status, url_.login.has_value(), settings_.uses_netrc);
  }

  void blame_connection(CURLcode code) {
    using enum Attempted::Fault;
    const std::string words = complaint_[0] != '\0' ? complaint_.data() : curl_.curl_easy_strerror(code);
    const auto blame = [&](Attempted::Fault fault, const std::string& reason) {
      result_.fault = fault;
      result_.reason = reason;
    };
    switch (code) {
      case CURLE_ABORTED_BY_CALLBACK:
      case CURLE_OPERATION_TIMEDOUT:
        return blame(stalled,
                     fmt::format("the download stalled: it timed out after {:g} s", settings_.timeout));
      case CURLE_COULDNT_RESOLVE_HOST:
      case CURLE_COULDNT_RESOLVE_PROXY:
      case CURLE_COULDNT_CONNECT:
        return blame(unreachable,
                     fmt::format("the server cannot be reached: {}", lower(curl_.curl_easy_strerror(code))));
      case CURLE_PARTIAL_FILE:
      case CURLE_GOT_NOTHING:
      case CURLE_RECV_ERROR:
      case CURLE_SEND_ERROR:
      case CURLE_HTTP2:
      case CURLE_HTTP2_STREAM:
        return blame(passing, "the download was cut short: the connection was closed or reset");
      case CURLE_SSL_CONNECT_ERROR:
        return blame(passing, "no secure connection could be made: " + words);
      case CURLE_PEER_FAILED_VERIFICATION:
        return blame(
            lasting,
            fmt::format("the server's certificate is not trusted ({}); name its authority with --cert",
                        words));
      case CURLE_UNSUPPORTED_PROTOCOL:
        return blame(lasting, "the server does not speak HTTP: " + words);
      default:
        return blame(lasting, words);
    }
  }

  const Curl& curl_ = Curl::loaded();
  CURL* handle_;
  const Url& url_;
  const NetworkSettings& settings_;
  const HttpRequest& request_;
  std::array<char, CURL_ERROR_SIZE> complaint_{};
  Attempted result_;
  std::exception_ptr failure_;
  Clock::time_point last_progress_ = Clock::now();  // another KiB came then, so a trickle is a stall too
  std::uint64_t received_ = 0;
  bool has_head_ = false;
  bool has_enough_ = false;
};

}  // namespace

Connection::Connection() : curl_(Curl::loaded()), handle_(curl_.curl_easy_init()) {
  if (handle_ == nullptr) throw std::bad_alloc();
}

Connection::~Connection() {
  curl_.curl_easy_reset(handle_);  // its callbacks point to a transfer that is over
  curl_.curl_easy_cleanup(handle_);
}

Attempted Connection::get(const Url& url, const NetworkSettings& settings, const Strings& cookies,
                          const HttpRequest& request) {
  return Transfer(handle_, url, settings, request).run(cookies);
}

}  // namespace wheelaudit::net
