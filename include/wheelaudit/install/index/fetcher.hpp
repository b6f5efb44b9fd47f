// From a reference in a page, a lock file or an argument to what it names. A document that came over the
// network can name nothing on this machine.
#pragma once

#include "wheelaudit/install/index/pip_settings.hpp"
#include "wheelaudit/net/client.hpp"
#include "wheelaudit/scan/input.hpp"

namespace wheelaudit::install {

// A page, a lock file or a requirements file.
struct Document {
  std::string name;             // its path, or its address as it is shown
  std::optional<net::Url> url;  // after any redirects
  std::string text;
  std::string content_type;
};

// A path on this machine, or an address.
struct Location {
  std::string path;
  std::optional<net::Url> url;
  std::string fragment;
};

// pip's options that were given to this program, by their long names.
using PipOptions = std::vector<std::pair<std::string, std::string>>;

// It reads no setting and loads no library until it is asked for something that needs them. Threads may share
// it. Its functions throw Failure.
class Fetcher {
 public:
  // How a reference with no scheme is written: with percent escapes and a fragment, or as a plain path.
  enum class Form : std::uint8_t { url, path };

  explicit Fetcher(PipOptions options, bool uses_netrc)
      : options_(std::move(options)), uses_netrc_(uses_netrc) {}

  const IndexSettings& index_settings() { return settings().index; }
  // A relative reference starts at `from`, or else at the working directory.
  Location locate(const std::string& reference, Form form, const Document* from = nullptr);
  Document read(const Location& location, std::uint64_t limit, const Strings& headers = {});
  // It takes the hash in the fragment. `file_name` is needed if the location does not end in it.
  scan::Input input_at(const Location& location, const std::string& file_name = "");

  void trust(const std::string& host) { client()->trust(host); }
  // Its login will also serve the other addresses of its server.
  void share_login(const net::Url& url) { client()->share_login(url); }

 private:
  const PipSettings& settings();
  const std::shared_ptr<net::Client>& client();

  PipOptions options_;
  bool uses_netrc_;
  std::recursive_mutex mutex_;
  std::optional<PipSettings> settings_;
  std::shared_ptr<net::Client> client_;
  std::map<std::string, std::shared_ptr<net::RemoteFile>> files_;  // by address
};

// The ALGORITHM:HEX of those hashes that can be checked. Throws Failure if there are some, and none can.
Strings checkable_hashes(const std::vector<std::pair<std::string, std::string>>& hashes,
                         const std::string& where);

}  // namespace wheelaudit::install
