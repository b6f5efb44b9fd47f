# Defines plain::NAME for a C library whose CMake package is absent or unusable on some distributions.
function(find_plain_library name header)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES lib${name}-2 lib${name}-0 lib${name} REQUIRED)
  add_library(plain::${name} UNKNOWN IMPORTED)
  set_target_properties(plain::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                                                  INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()
