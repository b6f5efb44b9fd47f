#include <catch2/catch_test_macros.hpp>
#include <isa-l/crc.h>

#include "wheelaudit/base/io/byte_writer.hpp"
#include "wheelaudit/driver/policy.hpp"
#include "wheelaudit/driver/runner.hpp"
#include "wheelaudit/formats/archive/digest.hpp"

namespace wheelaudit {
namespace {

// A zip file whose members are stored as they are.
std::string stored_zip(const std::map<std::string, std::string>& members) {
  ByteWriter records(true);
  ByteWriter directory(true);
  for (const auto& [name, content] : members) {
    // What a local header and a central record have in common, from the version needed on.
    ByteWriter common(true);
    for (const unsigned field : {20, 0, 0, 0, 0}) common.append_number(field, 2);
    common.append_number(crc32_gzip_refl(0, as_bytes(content).data(), content.size()), 4);
    for (const size_t field : {content.size(), content.size(), name.size()}) common.append_number(field, 4);

    directory.append(as_bytes("PK\1\2\x14\3"));
    directory.append(common.bytes());
    for (const size_t width : {2, 2, 2, 4}) directory.append_number(0, width);
    directory.append_number(records.size(), 4);
    directory.append(as_bytes(name));
    for (const Bytes part : {as_bytes("PK\3\4"), Bytes(common.bytes()), as_bytes(name), as_bytes(content)})
      records.append(part);
  }
  const size_t directory_offset = records.size();
  records.append(directory.bytes());
  records.append(as_bytes("PK\5\6"));
  for (const size_t field : {size_t{0}, size_t{0}, members.size(), members.size()})
    records.append_number(field, 2);
  for (const size_t field : {directory.size(), directory_offset}) records.append_number(field, 4);
  records.append_number(0, 2);
  return std::string(as_text(records.bytes()));
}

Strings rules_broken_by(const std::string& archive) {
  Pool pool(1);
  scan::ScanContext context{pool};
  const scan::Input input{.path = "nowhere/demo-1.0-py3-none-any.whl",
                          .source = [&] { return std::make_unique<MemorySource>(as_bytes(archive)); }};
  Strings rules;
  const driver::Setup setup({}, {.wheels = true}, context);
  const driver::Plan plan = driver::make_plan(setup, {input});
  driver::Runner(setup, plan).run_all([&](const Result& result) {
    CHECK(result.error.empty());
    CHECK(result.name == "demo");
    for (const FindingReport& finding : result.findings) rules.push_back(finding.rule);
  });
  return rules;
}

}  // namespace

TEST_CASE("a wheel is audited from any source of bytes") {
  const std::string metadata = "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n";
  const std::string wheel = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n";
  const auto row = [](std::string_view file, const std::string& content) {
    return fmt::format("demo-1.0.dist-info/{},sha256={},{}\n", file,
                       formats::to_base64(formats::sha256(content)), content.size());
  };
  const std::string archive =
      stored_zip({{"demo-1.0.dist-info/METADATA", metadata},
                  {"demo-1.0.dist-info/WHEEL", wheel},
                  {"demo-1.0.dist-info/RECORD",
                   row("METADATA", metadata) + row("WHEEL", wheel) + "demo-1.0.dist-info/RECORD,,\n"}});
  CHECK(rules_broken_by(archive).empty());
  CHECK(rules_broken_by(archive.substr(0, archive.size() - 30)) == Strings{"archive-corrupt"});
}

TEST_CASE("one judged result gets its verdict from the ignores and the strictness") {
  const Result judged{
      .targets = {{"old", Verdict::pass}, {"new", Verdict::pass}},
      .findings = {{.rule = "library-missing", .member = "a.so", .targets = {"old"}},
                   {.rule = "static-tls", .severity = Severity::warning, .targets = {"new"}}}};
  const auto verdicts = [&](const std::string& ignore, bool strict) {
    Result result = judged;
    driver::apply_policy({std::array{driver::Ignore(ignore)}, strict}, result);
    return std::vector{result.verdict, result.targets[0].second, result.targets[1].second};
  };
  using enum Verdict;
  CHECK(verdicts("library-missing:b.so", false) == std::vector{fail, fail, pass});
  CHECK(verdicts("library-missing:a.so", false) == std::vector{pass, pass, pass});
  CHECK(verdicts("library-missing:a.so", true) == std::vector{fail, pass, fail});
}

}  // namespace wheelaudit
