# Parsing the standard library is a third of a compilation, and half of an unoptimised one. A
# compiler cache gains more, and does not work with precompiled headers.
option(WAVESMITH_PRECOMPILE "Parse common headers once, unless there is a compiler launcher" ON)

set(wavesmith_common_headers
  <algorithm> <array> <charconv> <deque> <functional> <map> <memory> <optional> <set> <span>
  <string> <unordered_map> <vector> <fmt/core.h>)

# wavesmith_precompile(TARGET [HEADER...] | TARGET REUSE_FROM OTHER)
function(wavesmith_precompile target)
  if(WAVESMITH_PRECOMPILE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    if(ARGV1 STREQUAL REUSE_FROM)
      target_precompile_headers(${target} ${ARGN})
    else()
      target_precompile_headers(${target} PRIVATE ${wavesmith_common_headers} ${ARGN})
    endif()
  endif()
endfunction()

# This file configures fmt before it includes it.
set_source_files_properties(src/support/format.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
