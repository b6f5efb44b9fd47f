find_package(Catch2 3 REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE wheelaudit_core Catch2::Catch2WithMain LIEF::LIEF)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(unit_tests PRIVATE -O0)
add_test(NAME unit COMMAND unit_tests)

add_executable(fuzz fuzz/targets.cpp)
add_executable(fuzz_python fuzz/python.cpp)
add_executable(fuzz_code fuzz/code.cpp)
foreach(fuzzer IN ITEMS fuzz fuzz_python fuzz_code)
  target_link_libraries(${fuzzer} PRIVATE wheelaudit_core)
  if(WHEELAUDIT_LIBFUZZER)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  else()
    target_compile_options(${fuzzer} PRIVATE -O0)
    target_link_libraries(${fuzzer} PRIVATE fuzz_replay)
  endif()
endforeach()
add_library(fuzz_replay OBJECT fuzz/replay.cpp)
target_link_libraries(fuzz_replay PRIVATE wheelaudit_core)

foreach(driver IN ITEMS instructions packaging_answers python_imports)
  add_executable(${driver} drivers/${driver}.cpp)
  target_link_libraries(${driver} PRIVATE wheelaudit_core)
  target_compile_options(${driver} PRIVATE -O0)
endforeach()

# The rest gains nothing from a sanitizer.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
  return()
endif()

add_executable(floor benchmark/floor.cpp)
target_link_libraries(floor PRIVATE OpenSSL::Crypto plain::isal plain::zip)
add_executable(gpu_cost benchmark/gpu_cost.cpp)
target_link_libraries(gpu_cost PRIVATE wheelaudit_core)
add_executable(measure benchmark/measure.cpp)

# Two classes of one name in different folders would link silently, and share their inline functions.
# In one unit they are an error.
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE include_lines)
list(JOIN include_lines "" include_lines)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/all_headers.cpp CONTENT "${include_lines}")
add_library(all_headers OBJECT ${PROJECT_BINARY_DIR}/all_headers.cpp)
target_link_libraries(all_headers PRIVATE wheelaudit_core nlohmann_json::nlohmann_json)
set_target_properties(all_headers PROPERTIES UNITY_BUILD OFF)
