// What the requests of a run share: connections, logins, cookies, and patience.
#pragma once

#include <mutex>
#include <semaphore>

#include "wheelaudit/net/recent_blocks.hpp"
#include "wheelaudit/net/transfer.hpp"

namespace wheelaudit::net {

// The status is 0 if no answer came.
struct HttpFailure : Failure {
  HttpFailure(const std::string& message, long code) : Failure(message), status(code) {}

  long status;
};

// Threads may share it.
class Client {
 public:
  explicit Client(NetworkSettings settings) : settings_(std::move(settings)) {}

  // Its login will also serve other addresses of its origin, as an index's does its files.
  void share_login(const Url& url);
  void trust(const std::string& host);
  // Tries again where that may help. Throws Failure.
  HttpReply get(const Url& url, const HttpRequest& request);

  RecentBlocks recent_blocks;
  std::counting_semaphore<> download_slots{limits::downloads_at_once};

 private:
  Attempted ask(Url url, const HttpRequest& request);
  // Follows redirects.
  Attempted attempt(Url url, const HttpRequest& request);

  std::mutex mutex_;
  NetworkSettings settings_;
  std::vector<Url> logins_;
  Strings cookies_;  // as libcurl lists them. Threads cannot share its own store
  std::vector<std::unique_ptr<Connection>> idle_;
  std::map<std::string, std::string> dead_origins_;  // with why, so that each is waited for once
};

}  // namespace wheelaudit::net
