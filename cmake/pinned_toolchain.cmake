# Selects the compiler and libraries of environment.yml, for this machine's architecture.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH checkout)
set(pinned_prefix ${checkout}/.deps/build)
cmake_host_system_information(RESULT machine QUERY OS_PLATFORM)

if(NOT CMAKE_CXX_COMPILER)
  set(CMAKE_CXX_COMPILER ${pinned_prefix}/bin/${machine}-conda-linux-gnu-g++)
endif()
list(PREPEND CMAKE_PREFIX_PATH ${pinned_prefix})
# The shared libarchive would bring ICU and LZO, which is under the GPL. Its tar reader alone needs nothing.
set(archive_LIBRARY ${pinned_prefix}/lib/libarchive.a CACHE FILEPATH "")
# With relative paths, one build folder's objects serve another's. Installing another environment hard-links these
# headers, which changes their ctime. ccache would take that for an edit, and compile the unit in hand a second time.
set(CMAKE_CXX_COMPILER_LAUNCHER ${pinned_prefix}/bin/ccache base_dir=${checkout} cache_dir=${checkout}/.deps/ccache
                                sloppiness=include_file_ctime,pch_defines,time_macros)
