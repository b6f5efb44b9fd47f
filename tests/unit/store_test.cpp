#include "wheelaudit/driver/cache/store.hpp"

#include <catch2/catch_test_macros.hpp>

namespace wheelaudit {

TEST_CASE("texts are packed so that no two lists look alike") {
  const Strings awkward{"", "1:a", std::string("\0:", 2), "12"};
  CHECK(driver::unpacked(driver::packed(awkward)) == awkward);
  CHECK(driver::key_from({"ab", "c"}) != driver::key_from({"a", "bc"}));
}

TEST_CASE("an entry of cache format 1 opens") {
  const driver::Store store("tests/samples/cache-1", 0, {});
  CHECK(store.find(driver::key_from({"sample"})) == Strings{"one", "two\nlines"});
  CHECK(store.find(driver::key_from({"absent"})) == std::nullopt);
}

}  // namespace wheelaudit
