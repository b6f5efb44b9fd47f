# Fails if a file includes a header that its layer may not. The build runs it: cmake -DROOT=. -P layers.cmake
cmake_minimum_required(VERSION 3.25)

# A layer is a folder or a file, under src/ and include/wheelaudit/ alike. It may include those before it.
set(layers
    base
    model
    formats/archive
    formats/cpu
    formats/elf
    formats/macho
    formats/pe
    formats/wasm
    formats/gpu
    net
    packaging
    python
    pypi
    scan
    analysis/platform
    analysis/loader
    analysis/imports
    install
    install/index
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
    report/diff
    driver
    repair
    cli)

# A format or a system is known only to the layers listed for it. That keeps the rest good for every system.
set(private_folders formats/elf formats/macho formats/pe formats/wasm systems/linux systems/android systems/apple
                    systems/pyodide systems/windows)
set(users_of_formats/elf formats/gpu scan analysis/platform/file_system systems/linux systems/android repair)
set(users_of_formats/macho scan systems/apple)
set(users_of_formats/pe scan systems/windows)
set(users_of_formats/wasm scan systems/pyodide)
set(users_of_systems/linux systems/registry repair cli)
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
  string(REGEX MATCH "^[a-z]+" folder ${path})
  find_enclosing(layer ${path} ${layers})
  if(NOT layer)
    message(SEND_ERROR " ${shown} is in no layer; list its folder in cmake/layers.cmake")
  else()
    file(STRINGS ${ROOT}/${shown} lines REGEX "^#include (\"|<wheelaudit/)")
    foreach(line IN LISTS lines)
      if(line MATCHES "^#include .wheelaudit/([a-z0-9_/]+\\.hpp)")
        check_include(${shown} ${path} ${layer} ${CMAKE_MATCH_1})
      elseif(shown MATCHES "^src/" AND line MATCHES "^#include \"(${folder}/[a-z0-9_/]+\\.hpp)")
        check_include(${shown} ${path} ${layer} ${CMAKE_MATCH_1})
      else()
        message(SEND_ERROR " ${shown} has ${line}; name a header by its path from include/, or one of src/${folder} "
                           "by its path from src/")
      endif()
    endforeach()
  endif()
endforeach()
