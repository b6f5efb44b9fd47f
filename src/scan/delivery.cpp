#include "wheelaudit/scan/delivery.hpp"

#include "wheelaudit/formats/archive/damage.hpp"

namespace wheelaudit::scan {

namespace {

constexpr CauseType<Text, Text, Text> other_hash{
    "hash", "its hash is {}, but {} has {}",
    "find out why the file differs before you install it; if it was built again, lock again"};
constexpr CauseType<Text, Text, Count> other_size{"size", "it has {}, but {} has a size of {}", "lock again"};

std::optional<Problem> find_mismatch(const ExpectedHash& expected, const formats::Digests::Values& digests) {
  Strings actual;
  for (const std::string& hash : expected.any_of) {
    const std::string algorithm(before(hash, ":"));
    if (!digests.contains(algorithm)) return std::nullopt;
    add_unique(actual, algorithm + ":" + digests.at(algorithm));
  }
  if (std::ranges::find_first_of(actual, expected.any_of) != actual.end()) return std::nullopt;
  return Problem{Problem::Kind::wrong_hash, "",
                 other_hash(listed(actual), expected.source, listed(expected.any_of, 2, "or"))};
}

Strings algorithms_of(const std::vector<ExpectedHash>& hashes) {
  Strings algorithms;
  for (const ExpectedHash& expected : hashes)
    for (const std::string& hash : expected.any_of) add_unique(algorithms, std::string(before(hash, ":")));
  return algorithms;
}

}  // namespace

std::optional<Problem> find_wrong_hash(const Input& offered, const std::vector<ExpectedHash>& pinned) {
  if (pinned.empty()) return std::nullopt;
  formats::Digests::Values digests;
  if (offered.is_local_file())
    digests = formats::Digests::of(*offered.open(), algorithms_of(pinned));
  else
    for (const ExpectedHash& stated : offered.hashes)
      digests.emplace(before(stated.any_of[0], ":"), stated.any_of[0].substr(stated.any_of[0].find(':') + 1));
  for (const ExpectedHash& expected : pinned)
    if (auto mismatch = find_mismatch(expected, digests)) return mismatch;
  return std::nullopt;
}

Delivery::Delivery(const Input& input, Source& file)
    : input_(input), file_(file), algorithms_(algorithms_of(input.hashes)) {}

Delivery::~Delivery() = default;

Source& Delivery::start() {
  if (!download_ && input_.remote && input_.remote->is_large_and_ranged())
    download_ = std::make_unique<net::Download>(*input_.remote, algorithms_);
  return download_ ? *download_ : file_;
}

std::uint64_t Delivery::reach() const {
  return input_.remote && input_.remote->is_large_and_ranged() ? net::Download::reach : UINT64_MAX;
}

void Delivery::finish(Tree& tree) {
  // Even what is no zip is downloaded, since it may only have changed on the way.
  start();
  const formats::Digests::Values digests =
      download_ ? download_->finish() : formats::Digests::of(file_, algorithms_);
  bool is_as_stated = !input_.hashes.empty();
  for (const ExpectedHash& expected : input_.hashes) {
    if (auto mismatch = find_mismatch(expected, digests)) {
      tree.problems.push_back(std::move(*mismatch));
      is_as_stated = false;
    }
  }
  // A wrong hash says as much.
  for (const ExpectedSize& expected : input_.sizes)
    if (expected.bytes != file_.size() && (is_as_stated || input_.hashes.empty()))
      tree.problems.push_back({Problem::Kind::wrong_hash, "",
                               other_size(counted(file_.size(), "byte"), expected.source, expected.bytes)});
  if (!input_.remote) return;
  input_.remote->release();
  if (!is_as_stated) require_the_servers_file(tree);
  tree.is_damaged_on_server = std::ranges::any_of(tree.problems, [](const Problem& problem) {
    return problem.kind == Problem::Kind::corrupt || problem.kind == Problem::Kind::wrong_hash;
  });
}

void Delivery::require_the_servers_file(const Tree& tree) {
  net::RemoteFile& remote = *input_.remote;
  remote.require_steady();
  if (tree.listed) return;
  const Buffer head = file_.read(0, std::min(file_.size(), limits::kib), "start");
  if (remote.is_said_to_be_html() && !formats::guess_format(as_text(head.bytes())).empty())
    throw Failure(input_.path + ": the server sends a web page in its place; it may want a login");
  if (!remote.has_marked_end())
    throw Failure(fmt::format("{}: the download may be cut short: the server gives no length, and {}",
                              input_.path, tree.problems[0].cause.message));
}

}  // namespace wheelaudit::scan
