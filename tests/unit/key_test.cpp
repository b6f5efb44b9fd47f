// The samples are findings that releases 0.1 and 0.2 saved for the inputs of tests/snapshots, which pin
// today's keys. They have each rule of their release.
#include "wheelaudit/report/key.hpp"

#include <catch2/catch_test_macros.hpp>

#include <filesystem>

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/report/saved.hpp"

namespace wheelaudit {

TEST_CASE("a finding that was saved without a key gets the one that it has today") {
  std::string pinned;
  for (const auto& snapshot : std::filesystem::directory_iterator("tests/snapshots"))
    pinned += read_file(snapshot.path(), limits::gib);
  for (const auto& [file, rule_count] :
       {std::pair{"tests/samples/findings-0.1.jsonl", 36UL}, {"tests/samples/findings-0.2.jsonl", 56UL}}) {
    Strings rules;
    for (const Result& result : report::parse_saved_run(read_file(file, limits::gib), file).results) {
      for (const FindingReport& finding : result.findings) {
        INFO(file << ": " << finding.message << " became " << report::key_of(finding));
        CHECK(finding.key.empty());
        CHECK(mentions(pinned,
                       fmt::format(R"("key": "{}")", replace_all(report::key_of(finding), "\\", "\\\\"))));
        add_unique(rules, finding.rule);
      }
    }
    CHECK(rules.size() == rule_count);
  }
}

TEST_CASE("an old message of no known form keeps a key of its own") {
  const auto key = [](const std::string& message) {
    return report::key_of({.rule = "static-tls", .member = "a.so", .message = message});
  };
  CHECK(key("it takes 900 of the 1664 bytes of static TLS that a process shares") ==
        "static-tls:large-share:a.so");
  CHECK(key("it takes 900 of the 1664 bytes of static TLS that a process shares!") != key("it takes 900"));
}

}  // namespace wheelaudit
