find_package(Catch2 3 REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE wheelaudit_core Catch2::Catch2WithMain LIEF::LIEF)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(unit_tests PRIVATE -O0)
add_test(NAME unit COMMAND unit_tests)

add_executable(fuzz fuzz/targets.cpp)
target_link_libraries(fuzz PRIVATE wheelaudit_core)
if(WHEELAUDIT_LIBFUZZER)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_sources(fuzz PRIVATE fuzz/replay.cpp)
endif()

add_executable(floor benchmark/floor.cpp)
target_link_libraries(floor PRIVATE OpenSSL::Crypto plain::isal plain::zip)
