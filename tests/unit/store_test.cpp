#include "wheelaudit/cache/store.hpp"

#include <catch2/catch_test_macros.hpp>

namespace wheelaudit {

TEST_CASE("texts are packed so that no two lists look alike") {
  const Strings awkward{"", "1:a", std::string("\0:", 2), "12"};
  CHECK(unpacked(packed(awkward)) == awkward);
  CHECK(key_from({"ab", "c"}) != key_from({"a", "bc"}));
}

TEST_CASE("an entry of cache format 1 opens") {
  const Store store("tests/samples/cache-1", 0, {});
  CHECK(store.find(key_from({"sample"})) == Strings{"one", "two\nlines"});
  CHECK(store.find(key_from({"absent"})) == std::nullopt);
}

}  // namespace wheelaudit
