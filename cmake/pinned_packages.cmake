# Installs the compiler and libraries of environment.yml and selects them, so that `pip install` needs
# nothing but Python. Include it before project().
if(NOT Python_EXECUTABLE)
  find_program(Python_EXECUTABLE python3 REQUIRED)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/pinned_toolchain.cmake)
execute_process(COMMAND ${Python_EXECUTABLE} ${CMAKE_SOURCE_DIR}/scripts/conda_env.py
                        ${CMAKE_SOURCE_DIR}/environment.yml ${pinned_prefix} COMMAND_ERROR_IS_FATAL ANY)
# Flags meant for another toolchain, such as those of an active conda environment, break this one.
unset(ENV{CXXFLAGS})
unset(ENV{LDFLAGS})
