// Whether what was scanned is what was meant: all of the file on the server, with the hash that was stated.
#pragma once

#include "wheelaudit/net/download.hpp"
#include "wheelaudit/scan/input.hpp"

namespace wheelaudit::scan {

class Delivery {
 public:
  Delivery(const Input& input, Source& file);
  Delivery(const Delivery&) = delete;
  Delivery& operator=(const Delivery&) = delete;
  ~Delivery();

  // What to read the members from. A remote file starts to come.
  Source& start();
  bool is_remote() const { return input_.remote != nullptr; }
  // How far apart its readers may be.
  std::uint64_t reach() const;
  // Adds a problem for a wrong hash, and says where the damage of a remote file lies. Throws Failure.
  void finish(Tree& tree);

 private:
  void require_the_servers_file(const Tree& tree);

  const Input& input_;
  Source& file_;
  Strings algorithms_;
  std::unique_ptr<net::Download> download_;
};

// For a file that is not audited, and so not downloaded: of a remote one, the index's hash is believed.
// Throws Failure.
std::optional<Problem> find_wrong_hash(const Input& offered, const std::vector<ExpectedHash>& pinned);

}  // namespace wheelaudit::scan
