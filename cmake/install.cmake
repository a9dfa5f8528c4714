# One tree for `cmake --install`, the .deb and the wheel. Nothing in it records its prefix.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(WAVESMITH_INSTALL_PYTHONDIR lib/python3/dist-packages CACHE STRING
    "Where the Python package is installed, under the prefix")

set(staged ${PROJECT_BINARY_DIR}/packaging)
file(MAKE_DIRECTORY ${staged})
foreach(kind bin lib include data man doc)
  string(TOUPPER ${kind} name)
  set(${kind} ${CMAKE_INSTALL_${name}DIR})
  if(SKBUILD) # pip unpacks a wheel's data into the environment's prefix.
    set(${kind} ${SKBUILD_DATA_DIR}/${${kind}})
  endif()
endforeach()

# The program, and what it says of itself.

if(SKBUILD)
  set(bin ${SKBUILD_SCRIPTS_DIR})
endif()
install(TARGETS wavesmith DESTINATION ${bin})
foreach(name wavesmith-as wavesmith-ld wavesmith-mc)
  if(SKBUILD)
    install(PROGRAMS packaging/alias DESTINATION ${bin} RENAME ${name})
  else()
    install(FILES ${PROJECT_BINARY_DIR}/${name} DESTINATION ${bin})
  endif()
endforeach()

add_custom_command(
  OUTPUT ${staged}/wavesmith.1 ${staged}/bash ${staged}/zsh ${staged}/fish
  COMMAND wavesmith help --man -o wavesmith.1
  COMMAND wavesmith completion bash -o bash
  COMMAND wavesmith completion zsh -o zsh
  COMMAND wavesmith completion fish -o fish
  DEPENDS wavesmith
  WORKING_DIRECTORY ${staged}
  COMMENT "Writing the man page and shell completion")
add_custom_target(wavesmith_manual ALL DEPENDS ${staged}/wavesmith.1)
install(FILES ${staged}/wavesmith.1 DESTINATION ${man}/man1)
foreach(name wavesmith wavesmith-as wavesmith-ld wavesmith-mc)
  install(FILES ${staged}/bash DESTINATION ${data}/bash-completion/completions RENAME ${name})
  install(FILES ${staged}/fish DESTINATION ${data}/fish/vendor_completions.d RENAME ${name}.fish)
endforeach()
foreach(folder site-functions vendor-completions) # Debian's zsh reads the second under /usr.
  install(FILES ${staged}/zsh DESTINATION ${data}/zsh/${folder} RENAME _wavesmith)
endforeach()

install(FILES README.md DESTINATION ${doc})
install(FILES LICENSE DESTINATION ${doc} RENAME copyright)
install(DIRECTORY docs editors examples DESTINATION ${doc}
        PATTERN __pycache__ EXCLUDE PATTERN node_modules EXCLUDE)
# The licences of the libraries that are compiled in.
get_property(packages GLOBAL PROPERTY wavesmith_packages)
foreach(package ${packages})
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${doc}/licences RENAME ${package}
          OPTIONAL)
endforeach()

# The toolchain file, for enable_language(ASM).

file(RELATIVE_PATH lib_to_bin ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
configure_file(packaging/toolchain.cmake.in ${staged}/toolchain.cmake @ONLY)
install(FILES ${staged}/toolchain.cmake DESTINATION ${lib}/cmake/wavesmith)
install(FILES packaging/Wavesmith-ASM.cmake DESTINATION ${lib}/cmake/wavesmith/Compiler)

# The libraries, and the means to find them.

if(WAVESMITH_LIBRARY)
  install(TARGETS wavesmith_shared wavesmith_static DESTINATION ${lib})
  install(DIRECTORY include/wavesmith DESTINATION ${include})

  file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(JOIN wavesmith_needs " " private_libraries)
  configure_file(packaging/wavesmith.pc.in ${staged}/wavesmith.pc @ONLY)
  configure_file(packaging/wavesmith-config.cmake.in ${staged}/wavesmith-config.cmake @ONLY)
  write_basic_package_version_file(${staged}/wavesmith-config-version.cmake
                                   COMPATIBILITY SameMajorVersion)
  install(FILES ${staged}/wavesmith.pc DESTINATION ${lib}/pkgconfig)
  install(FILES ${staged}/wavesmith-config.cmake ${staged}/wavesmith-config-version.cmake
                cmake/add_code_object.cmake
          DESTINATION ${lib}/cmake/wavesmith)

  # The Python package loads the library that lies in its own folder.
  if(SKBUILD)
    install(TARGETS wavesmith_shared DESTINATION wavesmith)
  else()
    cmake_path(ABSOLUTE_PATH WAVESMITH_INSTALL_PYTHONDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
               OUTPUT_VARIABLE python)
    file(RELATIVE_PATH library ${python}/wavesmith ${CMAKE_INSTALL_FULL_LIBDIR}/libwavesmith.so)
    file(CREATE_LINK ${library} ${staged}/libwavesmith.so SYMBOLIC)
    install(FILES ${wavesmith_python_files} ${staged}/libwavesmith.so
            DESTINATION ${WAVESMITH_INSTALL_PYTHONDIR}/wavesmith)
  endif()
endif()

# `cpack` in the build folder writes the .deb.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The wavesmith project")
set(CPACK_PACKAGE_DESCRIPTION
    "It takes LLVM's syntax and gives LLVM's bytes, with no LLVM inside.\n\
This has the command, the C library with its headers, and the Python module.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3 (>= 3.10)")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
