# Compiles the hot files twice: first with counters, which tools/train fills, and then as the counts
# advise. This changes no output of the program.
wavesmith_add_part(wavesmith_counted ${hot_units})
wavesmith_add_part(wavesmith_hot ${hot_units})

set(counts ${PROJECT_BINARY_DIR}/profile)
target_compile_options(wavesmith_counted PRIVATE -fprofile-generate -dumpdir ${counts}/)
# GCC would copy small structures in wide moves just after their members are stored, which stalls.
target_compile_options(wavesmith_counted PRIVATE -fno-tree-slp-vectorize)
target_compile_options(wavesmith_hot PRIVATE -fno-tree-slp-vectorize)
# It also stops inlining too early in a large loop, such as the one over statements.
set(more_inlining --param=inline-unit-growth=200 --param=large-function-growth=400
                  --param=max-inline-insns-auto=120 --param=max-inline-insns-single=400)
set_source_files_properties(${generated}/hot_assembler.cpp ${generated}/hot_disassembler.cpp
                            PROPERTIES COMPILE_OPTIONS "${more_inlining}")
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
          tools/train/library.s
  COMMENT "Counting the paths of the hot files")
add_custom_target(count_paths DEPENDS ${counts}/stamp)
add_dependencies(wavesmith_hot count_paths)
