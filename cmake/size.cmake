# Code that only reads options or words a result is compiled for size, which keeps the program small.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT WAVESMITH_SANITIZE)
  file(GLOB wording_sources src/cli/*.cpp src/report/*.cpp src/runner/*.cpp src/help/*.cpp src/lsp/*.cpp
                            src/check/output.cpp src/check/sarif.cpp)
  # These run over a whole document after each edit.
  list(FILTER wording_sources EXCLUDE REGEX "/src/lsp/(document_texts|index|text)\\.cpp$")
  set_source_files_properties(${wording_sources} PROPERTIES COMPILE_OPTIONS -Os)

  # A precompiled header suits one level only. The program's own is made for this one.
  target_compile_options(wavesmith PRIVATE -Os)
  list(FILTER wording_sources EXCLUDE REGEX "/src/cli/[^/]*$")
  set_source_files_properties(${wording_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endif()
