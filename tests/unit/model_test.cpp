#include <catch2/catch_test_macros.hpp>

#include "wheelaudit/base/errors.hpp"
#include "wheelaudit/base/io/byte_view.hpp"
#include "wheelaudit/base/path.hpp"
#include "wheelaudit/base/phrases.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/base/version.hpp"
#include "wheelaudit/model/tag.hpp"

namespace wheelaudit {

TEST_CASE("versions compare as numbers") {
  CHECK(Version::parse("2.9") < Version::parse("2.17"));
  CHECK(Version::parse("3.4") == Version::parse("3.4.0"));
  CHECK(Version::parse("2.x").empty());
  CHECK(SymbolVersion("GLIBCXX_LDBL_3.4.21").family == "GLIBCXX_LDBL");
  CHECK(SymbolVersion("GLIBC_ABI_DT_RELR").number.empty());
}

TEST_CASE("old aliases name the same policy") {
  const PlatformTag tag = PlatformTag::parse("manylinux2014_ppc64le");
  CHECK(tag.libc_version == Version{2, 17});
  CHECK(tag.architecture == "ppc64le");
  CHECK(PlatformTag::parse("manylinux_2_5_i686").legacy_alias() == "manylinux1_i686");
  CHECK(PlatformTag::parse("manylinux_2_17_riscv64").legacy_alias().empty());
}

TEST_CASE("paths are handled as text") {
  CHECK(normal_path("/a/./b//../c/") == "/a/c");
  CHECK(normal_path("/../a") == "/a");
  CHECK(relative_path("/site/demo.libs", "/site/demo/sub") == "../../demo.libs");
  CHECK_FALSE(is_within("/usr/lib64", "/usr/lib"));
}

TEST_CASE("text from an input stays text") {
  CHECK(printable("a\x1b[31m\n") == "a\\x1b[31m\\x0a");
  CHECK(printable("caf\xC3\xA9 \xFF") == "caf\xC3\xA9 \\xff");
  CHECK(decode_text_file(std::string_view("\xFF\xFEo\0k\0", 6)) == "ok");
  CHECK(decode_text_file(std::string_view("\xFE\xFF\0\xE9\xD8\x3D\xDE\0", 8)) == "\u00e9\U0001f600");
  CHECK(printable("\u2028\u06dd\ufe0f \xED\xA0\x80") == "\\u2028\\u06dd\ufe0f \\xed\\xa0\\x80");
  CHECK_FALSE(is_invisible(0x2028));
}

TEST_CASE("lists and hints read as English") {
  CHECK(listed({"a", "b", "c"}, 2) == "a, b and 1 more");
  CHECK(did_you_mean("rhl-8", {"rhel-8", "debian-12"}) == "; did you mean rhel-8?");
  CHECK(did_you_mean("windows", {"rhel-8"}).empty());
  CHECK(demangle("_ZNSt6thread4joinEv") == "std::thread::join()");
}

TEST_CASE("a view refuses reads past its end") {
  const ByteView view(as_bytes("\1\2\3\4"), "sample", false);
  CHECK(view.u32(0) == 0x01020304);
  CHECK_THROWS_AS(view.u32(1), Malformed);
  CHECK_THROWS_AS(view.slice(2, UINT64_MAX), Malformed);
  CHECK_THROWS_AS(view.c_string(0), Malformed);
}

TEST_CASE("a word is found at every offset of a long text") {
  for (size_t at = 0; at < 400; ++at) {
    std::string text(406, 'd');
    CHECK(long_text_mentions(text.replace(at, 6, "dlopen"), "dlopen"));
    CHECK_FALSE(long_text_mentions(text.replace(at, 6, "dlxpen"), "dlopen"));
    CHECK(find_in_long_text(text, "", at) == at);
  }
}

}  // namespace wheelaudit
