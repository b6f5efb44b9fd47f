# Fails if a file includes a header that its layer may not. The build runs it: cmake -DROOT=. -P layers.cmake
cmake_minimum_required(VERSION 3.25)

# A layer is a folder or a file, under src/ and include/wheelaudit/ alike. It may include those before it.
set(layers
    model
    bytes
    config
    archive
    net
    cpu
    elf
    macho
    pe
    wasm
    gpu
    wheel
    python
    upload
    scan
    json
    platform
    loader
    reach
    stack
    index
    rules
    systems/system
    systems/linux/platform
    systems/linux/loader
    systems/linux/imports
    systems/linux/tags
    systems/linux/needs
    systems/linux/rules
    systems/linux
    systems/common
    systems/android
    systems/apple
    systems/pyodide
    systems/windows
    systems/registry
    report
    cache
    audit
    diff
    repair
    auditwheel
    cli
    launcher)

# A format or a system is known only to the layers listed for it. That keeps the rest good for every system.
set(private_folders elf macho pe wasm systems/linux systems/android systems/apple systems/pyodide systems/windows)
set(users_of_elf gpu scan platform/file_system systems/linux systems/android repair auditwheel)
set(users_of_macho scan systems/apple)
set(users_of_pe scan systems/windows)
set(users_of_wasm scan systems/pyodide)
set(users_of_systems/linux systems/registry repair auditwheel cli)
foreach(system IN ITEMS android apple pyodide windows)
  set(users_of_systems/${system} systems/registry)
endforeach()

# Sets `result` to the longest of the other arguments that `path` lies in, or to nothing.
function(find_enclosing result path)
  set(best "")
  foreach(candidate IN LISTS ARGN)
    if(path MATCHES "^${candidate}[/.]" AND candidate STRGREATER best)
      set(best ${candidate})
    endif()
  endforeach()
  set(${result} "${best}" PARENT_SCOPE)
endfunction()

function(check_include shown path layer header)
  find_enclosing(other ${header} ${layers})
  list(FIND layers ${layer} rank)
  list(FIND layers "${other}" other_rank)
  find_enclosing(private ${header} ${private_folders})
  find_enclosing(user ${path} ${private} ${users_of_${private}})
  if(other_rank GREATER rank)
    message(SEND_ERROR " ${shown} includes ${header}, but ${other} comes after ${layer} in cmake/layers.cmake")
  elseif(private AND NOT user)
    message(SEND_ERROR " ${shown} includes ${header}, but cmake/layers.cmake keeps ${private} from ${layer}")
  endif()
endfunction()

get_filename_component(ROOT ${ROOT} ABSOLUTE)
file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/src/*.[ch]pp ${ROOT}/include/*.hpp)
foreach(shown IN LISTS files)
  string(REGEX REPLACE "^(src|include/wheelaudit)/(.*)" "\\2" path ${shown})
  find_enclosing(layer ${path} ${layers})
  if(NOT layer)
    message(SEND_ERROR " ${shown} is in no layer; list its folder in cmake/layers.cmake")
  else()
    file(STRINGS ${ROOT}/${shown} lines REGEX "^#include (\"|<wheelaudit/)")
    foreach(line IN LISTS lines)
      if(line MATCHES "^#include .wheelaudit/([a-z0-9_/]+\\.hpp)")
        check_include(${shown} ${path} ${layer} ${CMAKE_MATCH_1})
      else()
        message(SEND_ERROR " ${shown} has ${line}; name a header by its path from include/")
      endif()
    endforeach()
  endif()
endforeach()
