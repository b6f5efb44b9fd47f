# Installs the compiler and libraries of environment.yml and selects them, so that `pip install` needs
# nothing but Python. Include it before project().
if(NOT Python_EXECUTABLE)
  find_program(Python_EXECUTABLE python3 REQUIRED)
endif()
set(pinned_prefix ${CMAKE_SOURCE_DIR}/.deps/build)
execute_process(COMMAND ${Python_EXECUTABLE} ${CMAKE_SOURCE_DIR}/scripts/conda_env.py
                        ${CMAKE_SOURCE_DIR}/environment.yml ${pinned_prefix} COMMAND_ERROR_IS_FATAL ANY)

set(CMAKE_CXX_COMPILER ${pinned_prefix}/bin/x86_64-conda-linux-gnu-g++)
list(PREPEND CMAKE_PREFIX_PATH ${pinned_prefix})
# The shared libarchive would bring ICU and LZO, which is under the GPL. Its tar reader alone needs nothing.
set(archive_LIBRARY ${pinned_prefix}/lib/libarchive.a CACHE FILEPATH "")
# With relative paths, one build folder's objects serve another's.
set(CMAKE_CXX_COMPILER_LAUNCHER ${pinned_prefix}/bin/ccache base_dir=${CMAKE_SOURCE_DIR}
                                cache_dir=${CMAKE_SOURCE_DIR}/.deps/ccache)
# Flags meant for another toolchain, such as those of an active conda environment, break this one.
unset(ENV{CXXFLAGS})
unset(ENV{LDFLAGS})
