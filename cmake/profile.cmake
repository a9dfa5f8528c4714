# Compiles the hot files twice: first with counters, which tools/train fills, and then as the counts
# advise. This changes no output of the program.
wavesmith_add_part(wavesmith_counted ${hot_units})
wavesmith_add_part(wavesmith_hot ${hot_units})

set(counts ${PROJECT_BINARY_DIR}/profile)
target_compile_options(wavesmith_counted PRIVATE -fprofile-generate -dumpdir ${counts}/)
# Counts that do not fit are ignored, which costs only speed. A compiler cache may cause that, by
# spelling the paths of the two compilations differently.
target_compile_options(wavesmith_hot PRIVATE -fprofile-use -dumpdir ${counts}/
                       -fprofile-correction -Wno-coverage-mismatch -Wno-missing-profile)
set_target_properties(wavesmith_counted wavesmith_hot PROPERTIES CXX_COMPILER_LAUNCHER ""
                      EXPORT_COMPILE_COMMANDS OFF)

add_executable(train tools/train/main.cpp)
target_link_libraries(train PRIVATE wavesmith_counted wavesmith_cold wavesmith_emulator)
target_link_options(train PRIVATE -fprofile-generate)
add_custom_command(
  OUTPUT ${counts}/stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${counts}
  COMMAND train ${PROJECT_SOURCE_DIR}/tools/train ${PROJECT_SOURCE_DIR}/examples
  COMMAND ${CMAKE_COMMAND} -E touch ${counts}/stamp
  DEPENDS $<TARGET_OBJECTS:wavesmith_counted> tools/train/compiled.txt tools/train/handwritten.s
  COMMENT "Counting the paths of the hot files")
add_custom_target(count_paths DEPENDS ${counts}/stamp)
add_dependencies(wavesmith_hot count_paths)
