include(GNUInstallDirs)

# In a wheel, programs and data have folders of their own.
set(program_folder ${CMAKE_INSTALL_BINDIR})
set(data_root .)
if(SKBUILD)
  set(program_folder ${SKBUILD_SCRIPTS_DIR})
  set(data_root ${SKBUILD_DATA_DIR})
endif()
cmake_path(APPEND data_root ${CMAKE_INSTALL_DATADIR} OUTPUT_VARIABLE share)

install(TARGETS wheelaudit DESTINATION ${program_folder})
install(FILES LICENSE DESTINATION ${share}/licenses/wheelaudit)
install(PROGRAMS slurm/wheelaudit-sbatch DESTINATION ${share}/wheelaudit)

# install_printed(PATH ARGS...): installs what `wheelaudit ARGS...` prints as share/PATH.
function(install_printed path)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH folder)
  add_custom_command(TARGET wheelaudit POST_BUILD COMMAND wheelaudit ${ARGN} > printed/${name})
  install(FILES ${PROJECT_BINARY_DIR}/printed/${name} DESTINATION ${share}/${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/printed)
  install_printed(man/man1/wheelaudit.1 manual)
  install_printed(bash-completion/completions/wheelaudit completion bash)
  install_printed(zsh/site-functions/_wheelaudit completion zsh)
  install_printed(fish/vendor_completions.d/wheelaudit.fish completion fish)
endif()

if(WHEELAUDIT_BUNDLE)
  # The second entry serves `pip install --target`. DT_RPATH, unlike DT_RUNPATH, wins over a foreign
  # libstdc++ on LD_LIBRARY_PATH.
  set(bundle_rpath "$ORIGIN/../libexec/wheelaudit:$ORIGIN/../data/libexec/wheelaudit")
  set_target_properties(wheelaudit PROPERTIES INSTALL_RPATH ${bundle_rpath})
  target_link_options(wheelaudit PRIVATE LINKER:--disable-new-dtags)
  install(CODE "
    cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE program)
    set(root \${program})
    cmake_path(APPEND program [[${program_folder}]] wheelaudit)
    cmake_path(APPEND root [[${data_root}]])
    # conda's compiler adds its own folder to the search path, so the whole is replaced.
    file(RPATH_SET FILE \$ENV{DESTDIR}\${program} NEW_RPATH [[${bundle_rpath}]])
    execute_process(COMMAND [[${Python_EXECUTABLE}]] [[${PROJECT_SOURCE_DIR}/scripts/bundle_libraries.py]]
                            [[$<TARGET_FILE:wheelaudit>]] [[${pinned_prefix}]] [[${CMAKE_STRIP}]]
                            \$ENV{DESTDIR}\${root} COMMAND_ERROR_IS_FATAL ANY)")
endif()
