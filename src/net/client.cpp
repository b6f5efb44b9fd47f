#include "wheelaudit/net/client.hpp"

#include <thread>

namespace wheelaudit::net {

void Client::share_login(const Url& url) {
  const std::scoped_lock lock(mutex_);
  if (url.login && !contains(logins_, url.address, &Url::address)) logins_.push_back(url);
}

void Client::trust(const std::string& host) {
  const std::scoped_lock lock(mutex_);
  settings_.trusted_hosts.push_back(lower(host));
}

Attempted Client::ask(Url url, const HttpRequest& request) {
  std::unique_lock lock(mutex_);
  if (const auto* dead = find_in(dead_origins_, url.origin))
    return {.fault = Attempted::Fault::lasting, .reason = *dead};
  // Of several indexes on one server, the nearest gives the login.
  const auto nearness = [&](const Url& known) {
    return known.origin != url.origin
               ? 0
               : std::ranges::mismatch(known.address, url.address).in1 - known.address.begin();
  };
  if (const auto nearest = std::ranges::max_element(logins_, {}, nearness);
      !url.login && nearest != logins_.end() && nearness(*nearest) > 0)
    url.login = nearest->login;
  if (idle_.empty()) idle_.push_back(std::make_unique<Connection>());
  std::unique_ptr<Connection> connection = std::move(idle_.back());
  idle_.pop_back();
  const NetworkSettings settings = settings_;
  const Strings cookies = cookies_;
  lock.unlock();
  Attempted attempted = connection->get(url, settings, cookies, request);
  lock.lock();
  idle_.push_back(std::move(connection));
  if (attempted.cookies) cookies_ = *attempted.cookies;
  attempted.origin = url.origin;
  return attempted;
}

Attempted Client::attempt(Url url, const HttpRequest& request) {
  const auto refusal = [](const std::string& reason) {
    return Attempted{.fault = Attempted::Fault::lasting, .reason = reason};
  };
  for (unsigned redirects = 0; redirects <= limits::redirects; ++redirects) {
    Attempted attempted = ask(url, request);
    if (attempted.location.empty()) return attempted;
    const std::string scheme = scheme_of(attempted.location);
    if (!scheme.empty() && scheme != "https" && scheme != before(url.origin, ":"))
      return refusal("the server redirects to an address that is not safe: " + attempted.location);
    Url next = Url::parse(attempted.location, &url);
    share_login(next);  // the links of the page that it leads to need it too
    const bool is_made_secure =
        url.origin == "http://" + next.host + ":80" && next.origin == "https://" + url.host + ":443";
    if (!next.login && (next.origin == url.origin || is_made_secure)) next.login = url.login;
    url = std::move(next);
  }
  return refusal(fmt::format("the server redirects more than {} times", limits::redirects));
}

HttpReply Client::get(const Url& url, const HttpRequest& request) {
  using enum Attempted::Fault;
  unsigned stalls = 0;
  for (unsigned tries = 1;; ++tries) {
    const Attempted attempted = attempt(url, request);
    if (attempted.fault == none || (request.is_cancelled != nullptr && *request.is_cancelled))
      return attempted.reply;
    std::string reason = attempted.reason;
    const bool asks_too_much = attempted.retry_after > limits::retry_after_seconds;
    if (asks_too_much)
      reason += fmt::format(", and asks for a wait of {} s, where the limit is {}", attempted.retry_after,
                            limits::retry_after_seconds);
    if (attempted.fault == stalled) ++stalls;
    if (attempted.fault == lasting || asks_too_much || tries > settings_.retries ||
        stalls == limits::stalls) {
      if (attempted.fault == unreachable) {
        const std::scoped_lock lock(mutex_);
        dead_origins_.emplace(attempted.origin, reason);
      }
      throw HttpFailure(
          fmt::format(
              "{}: {}{}", url.shown, reason,
              tries > 1 && attempted.fault != unreachable ? fmt::format("; tried {} times", tries) : ""),
          attempted.reply.status);
    }
    const std::chrono::milliseconds backoff(125 << std::min(tries - 1, 6U));
    std::this_thread::sleep_for(
        std::max<std::chrono::milliseconds>(backoff, std::chrono::seconds(attempted.retry_after)));
  }
}

}  // namespace wheelaudit::net
