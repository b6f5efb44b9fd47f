cmake_minimum_required(VERSION 3.25...4.1)

option(WHEELAUDIT_TESTS "Build the unit tests and the fuzz drivers" OFF)
option(WHEELAUDIT_LIBFUZZER "Link the fuzz targets with libFuzzer (needs clang)" OFF)
option(WHEELAUDIT_FEW_UNITS "Compile several folders at a time: quicker on few cores, and slower after an edit"
       $ENV{WHEELAUDIT_FEW_UNITS})
option(WHEELAUDIT_PARSE_ONLY "Check the program's sources, and make no code of them" OFF)
option(WHEELAUDIT_BUNDLE "Build with the pinned packages, and install their libraries beside the program" OFF)
if(WHEELAUDIT_BUNDLE)
  include(cmake/pinned_packages.cmake)
endif()

file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(wheelaudit VERSION ${version} LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(LIEF 0.17 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
include(cmake/find_plain_library.cmake)
find_plain_library(archive archive.h)
find_plain_library(capstone capstone/capstone.h)
find_plain_library(curl curl/curl.h)
find_plain_library(dwarf libdwarf.h)
find_plain_library(isal isa-l/igzip_lib.h)
find_plain_library(utf8proc utf8proc.h)
find_plain_library(xml2 libxml/HTMLparser.h)
find_plain_library(zip zip.h)
find_plain_library(z-ng zlib-ng.h)
find_plain_library(zstd zstd.h)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

# GCC spends up to a tenth of its time on collecting garbage. Where memory is plentiful, it may wait until 2 GB.
cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
math(EXPR plenty "${cores} * 6000")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND megabytes GREATER plenty)
  add_compile_options(--param=ggc-min-heapsize=1000000)
endif()

include(cmake/embed.cmake)
file(GLOB embedded_files CONFIGURE_DEPENDS policies/*.tsv src/report/page/* )
embed_files(${PROJECT_BINARY_DIR}/embedded.cpp ${embedded_files})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
if(WHEELAUDIT_PARSE_ONLY)
  add_library(wheelaudit_core OBJECT)
  target_compile_options(wheelaudit_core PUBLIC -fsyntax-only)
else()
  add_library(wheelaudit_core STATIC)
endif()
target_sources(wheelaudit_core PRIVATE ${sources} ${PROJECT_BINARY_DIR}/embedded.cpp)
target_include_directories(wheelaudit_core PUBLIC include src)
target_compile_definitions(wheelaudit_core PUBLIC WHEELAUDIT_VERSION="${PROJECT_VERSION}")

# The loader seeks each symbol in this order, so the libraries that define most of them come first.
# The streaming demangler is only in the static part of the C++ runtime. The rest comes from the shared one.
target_link_libraries(
  wheelaudit_core
  PRIVATE LIEF::LIEF stdc++ supc++ plain::archive plain::zstd plain::isal OpenSSL::Crypto plain::utf8proc plain::zip
          plain::z-ng CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
  PUBLIC fmt::fmt Threads::Threads)

# Only a finding or an address needs these, so they are loaded then. See base/io/on_demand.hpp.
target_include_directories(wheelaudit_core SYSTEM PRIVATE ${capstone_INCLUDE_DIR} ${curl_INCLUDE_DIR} ${dwarf_INCLUDE_DIR}
                                                          ${xml2_INCLUDE_DIR})
target_link_libraries(wheelaudit_core PRIVATE ${CMAKE_DL_LIBS})

# glibc 2.17 fills copy relocations with zeros when its loader is asked to start the program. PIC has none.
set_target_properties(wheelaudit_core PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                 VISIBILITY_INLINES_HIDDEN ON)

include(cmake/units.cmake)
group_into_units(wheelaudit_core ${sources})
# With few units, this would take longer than it saves.
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(wheelaudit_core PRIVATE include/wheelaudit/base/common.hpp)
endif()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.hpp src/*.hpp)
add_custom_command(
  OUTPUT layers.checked
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/layers.cmake
  COMMAND ${CMAKE_COMMAND} -E touch layers.checked
  DEPENDS cmake/layers.cmake src/cli/main.cpp ${sources} ${headers}
  COMMENT "Checking the order of the layers")
add_custom_target(layers DEPENDS layers.checked)

add_library(wheelaudit_main OBJECT src/cli/main.cpp)
target_link_libraries(wheelaudit_main PUBLIC wheelaudit_core)
add_executable(wheelaudit)
add_dependencies(wheelaudit layers)
target_link_libraries(wheelaudit PRIVATE wheelaudit_main)

# Only scripts/package asks for it.
add_executable(launcher EXCLUDE_FROM_ALL src/cli/launcher/main.cpp)
target_link_options(launcher PRIVATE -static -s)

include(cmake/install.cmake)

if(WHEELAUDIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
