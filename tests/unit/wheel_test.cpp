#include <catch2/catch_test_macros.hpp>

#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/packaging/metadata.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit {

TEST_CASE("a file name gives every combination of its tags") {
  const WheelName name = packaging::parse_wheel_name("demo-1.0-2b-py2.py3-none-any.whl");
  CHECK(name.build == "2b");
  CHECK(name.tags() == Strings{"py2-none-any", "py3-none-any"});
  CHECK(packaging::parse_wheel_name("demo-1.0%2Bcpu-py3-none-any (2).whl").file_name() ==
        "demo-1.0+cpu-py3-none-any.whl");
  CHECK_FALSE(packaging::parse_wheel_name("demo-one-py3-none-any.whl").fault.empty());
}

TEST_CASE("project versions follow PEP 440") {
  const Strings rising{"1.0.dev1", "1.0a1", "1.0rc1", "1.0", "1.0+cpu", "1.0.post1", "1.10", "1!0.1"};
  for (size_t i = 1; i < rising.size(); ++i)
    CHECK(packaging::ProjectVersion::parse(rising[i - 1]) < packaging::ProjectVersion::parse(rising[i]));
  CHECK(packaging::same_version("v01.0.0-C1", "1.0rc1"));
  const packaging::ProjectVersion version =
      packaging::ProjectVersion::parse("12.4.127").value_or(packaging::ProjectVersion());
  CHECK(version.satisfies(">=12.1,==12.*,~=12.4"));
  CHECK_FALSE(version.satisfies("~=12.3.0"));
}

TEST_CASE("RECORD is CSV") {
  const std::string text = "\"a,\"\"b\"\".py\",sha256=x,3\nRECORD,,\n";
  const Record record = packaging::parse_record(text);
  CHECK(record.rows.at(0).member == "a,\"b\".py");
  CHECK(packaging::format_record(record.rows) == text);
  CHECK(packaging::parse_record("a,b\n").faults.at(0).message == "row 1 of RECORD has 2 fields, not 3");
}

TEST_CASE("requirements keep their specifier and say if an extra guards them") {
  const auto requirements = packaging::parse_requirements(
      packaging::parse_headers("Requires-Dist: My_Lib[x] (>=1.0, <2) ; extra == 'gpu'\r\n\r\nName: body"));
  REQUIRE(requirements.size() == 1);
  CHECK(requirements[0].project == "my-lib");
  CHECK(requirements[0].specifier == ">=1.0,<2");
  CHECK(requirements[0].is_extra);
}

TEST_CASE("members under .data move") {
  CHECK(packaging::installed_path("demo-1.0.data/platlib/x.so", "/site") == "/site/x.so");
  CHECK(packaging::installed_path("demo-1.0.data/scripts/x", "/site") == "/<prefix>/bin/x");
}

}  // namespace wheelaudit
