// One GET of one address (RFC 9110). The client follows redirects, since each host has its own login and
// trust.
#pragma once

#include <atomic>

#include "wheelaudit/base/io/byte_view.hpp"
#include "wheelaudit/net/settings.hpp"
#include "wheelaudit/net/url.hpp"

namespace wheelaudit::net {

struct Curl;

struct HttpReply {
  bool is_success() const { return status == 200 || status == 206; }

  long status = 0;
  std::string address;  // after any redirects
  std::string content_type;
  std::string content_range;
  std::optional<std::uint64_t> length;
  bool has_marked_end = false;  // if not, a body that is cut short looks whole
  std::string etag;
  std::string last_modified;
  bool is_date_strong = false;  // no later change can have the same Last-Modified (section 8.8.2.2)
};

struct HttpRequest {
  // Each attempt calls these in order, and the last two only for a success. They may throw.
  std::function<Strings()> start;  // gives the headers
  std::function<void(const HttpReply&)> take_head;
  std::function<bool(Bytes)> take_body;  // false if it wants no more

  bool may_be_compressed = false;
  const std::atomic<bool>* is_cancelled = nullptr;
};

struct Attempted {
  enum class Fault : std::uint8_t { none, lasting, passing, unreachable, stalled };

  HttpReply reply;
  Fault fault = Fault::none;
  std::string reason;
  std::string origin;              // that was asked
  std::string location;            // that it redirects to
  std::optional<Strings> cookies;  // all that are now held, if the reply set any
  std::int64_t retry_after = 0;    // seconds
};

// A libcurl handle, which keeps its connections between transfers. One thread uses it at a time.
class Connection {
 public:
  Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  Attempted get(const Url& url, const NetworkSettings& settings, const Strings& cookies,
                const HttpRequest& request);

 private:
  const Curl& curl_;
  void* handle_;
};

}  // namespace wheelaudit::net
