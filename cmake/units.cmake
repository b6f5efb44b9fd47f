# Most of the time to compile a file goes into the standard templates, so the files of a folder are one unit.
# With WHEELAUDIT_FEW_UNITS, so are the folders of each line here. Names that are private to a file must
# differ within its unit.
set(shared_units
    "cli driver net repair report"
    "base formats model packaging pypi python scan"
    "analysis install rules systems")

function(group_into_units target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    string(REGEX REPLACE ".*/src/(.+)/[^/]+" "\\1" unit "${source}")
    string(REGEX REPLACE "/.*" "" layer "${unit}")
    # LIEF's headers are kept apart from the rest, and from each other.
    if(WHEELAUDIT_FEW_UNITS AND NOT unit MATCHES "/lief$")
      foreach(layers IN LISTS shared_units)
        if(" ${layers} " MATCHES " ${layer} ")
          set(unit "${layers}")
        endif()
      endforeach()
    endif()
    string(MAKE_C_IDENTIFIER "${unit}" unit)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
endfunction()
