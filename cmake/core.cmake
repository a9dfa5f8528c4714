# wavesmith_core: all but the program and the C API. It is built in parts, so that turning the
# profile-guided step on or off compiles only the hot files again.

function(wavesmith_add_part name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC src)
  target_link_libraries(${name} PUBLIC wavesmith_tables wavesmith_dependencies)
endfunction()

include(cmake/emulator.cmake)
include(cmake/hot_files.cmake)

file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER cold_sources EXCLUDE REGEX "/src/(cli|capi)/[^/]*$")
list(REMOVE_ITEM cold_sources ${emulator_sources} ${hot_sources})
wavesmith_add_part(wavesmith_cold ${cold_sources})
wavesmith_precompile(wavesmith_cold)

option(WAVESMITH_PROFILE "Optimise the hot files by a profile; needs GCC and a Release build" ON)
if(WAVESMITH_PROFILE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release
   AND NOT WAVESMITH_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  include(cmake/profile.cmake)
else()
  wavesmith_add_part(wavesmith_hot ${hot_sources})
  wavesmith_precompile(wavesmith_hot)
  # Nothing runs it here, but clang-tidy needs its compile command.
  add_executable(train EXCLUDE_FROM_ALL tools/train/main.cpp)
  target_link_libraries(train PRIVATE wavesmith_core)
endif()

add_library(wavesmith_core STATIC $<TARGET_OBJECTS:wavesmith_hot> $<TARGET_OBJECTS:wavesmith_cold>
                                  $<TARGET_OBJECTS:wavesmith_emulator>)
target_include_directories(wavesmith_core PUBLIC src)
target_link_libraries(wavesmith_core PUBLIC wavesmith_tables wavesmith_dependencies)
