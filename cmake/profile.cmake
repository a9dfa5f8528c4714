# Compiles the hot files twice: first with counters, which tools/train fills, and then as the counts
# advise. This takes a minute of a core, and changes no output of the program.
option(WAVESMITH_PROFILE "Optimise the hot files by a profile; needs GCC and a Release build" ON)
if(NOT WAVESMITH_PROFILE OR WAVESMITH_SANITIZE OR CMAKE_CROSSCOMPILING
   OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR NOT CMAKE_BUILD_TYPE STREQUAL Release)
  return()
endif()

get_target_property(cold_sources wavesmith_core SOURCES)
set(hot_units)

# Compiles the sources as one unit, so that calls between them can be inlined.
function(add_hot_unit name)
  list(TRANSFORM ARGN REPLACE .+ ${PROJECT_SOURCE_DIR}/src/\\0.cpp OUTPUT_VARIABLE sources)
  list(TRANSFORM sources REPLACE .+ "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
  string(JOIN "" includes ${includes})
  set(unit ${PROJECT_BINARY_DIR}/generated/hot_${name}.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}")
  list(REMOVE_ITEM cold_sources ${sources})
  set(cold_sources ${cold_sources} PARENT_SCOPE)
  set(hot_units ${hot_units} ${unit} PARENT_SCOPE)
endfunction()

add_hot_unit(assembler
  assemble/conditionals assemble/data_directives assemble/macro assemble/output
  assemble/preprocessor assemble/statement assemble/symbol_directives
  codec/constants codec/encoder codec/encoder_constants codec/rules
  disassemble/listing
  syntax/argument_parser syntax/cursor syntax/expression syntax/expression_context
  syntax/instruction_parser syntax/register_parser syntax/stencils)
add_hot_unit(checker
  analysis/access analysis/block_order analysis/function analysis/memory_roles analysis/resources
  analysis/scalar_values analysis/scoreboard analysis/wait_tracker analysis/waits
  analysis/hazards/distances analysis/hazards/kinds analysis/hazards/roles analysis/hazards/search
  analysis/values/arithmetic
  check/rules/encodings check/rules/errata
  codec/counters codec/decoder codec/operand_size codec/registers)

add_library(wavesmith_cold OBJECT ${cold_sources})
add_library(wavesmith_counted OBJECT ${hot_units})
add_library(wavesmith_tuned OBJECT ${hot_units})
foreach(part wavesmith_cold wavesmith_counted wavesmith_tuned)
  target_include_directories(${part} PUBLIC src)
  target_link_libraries(${part} PUBLIC wavesmith_tables wavesmith_dependencies)
endforeach()

set(counts ${PROJECT_BINARY_DIR}/profile)
target_compile_options(wavesmith_counted PRIVATE -fprofile-generate -dumpdir ${counts}/)
# Counts that do not fit are ignored, which costs only speed. A compiler cache may cause that, by
# spelling the paths of the two compilations differently.
target_compile_options(wavesmith_tuned PRIVATE -fprofile-use -dumpdir ${counts}/
                       -fprofile-correction -Wno-coverage-mismatch -Wno-missing-profile)
set_target_properties(wavesmith_counted wavesmith_tuned PROPERTIES CXX_COMPILER_LAUNCHER ""
                      EXPORT_COMPILE_COMMANDS OFF)

add_executable(train tools/train/main.cpp)
target_link_libraries(train PRIVATE wavesmith_counted wavesmith_cold)
target_link_options(train PRIVATE -fprofile-generate)
add_custom_command(
  OUTPUT ${counts}/stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${counts}
  COMMAND train ${PROJECT_SOURCE_DIR}/tools/train ${PROJECT_SOURCE_DIR}/examples/saxpy_plain.s
  COMMAND ${CMAKE_COMMAND} -E touch ${counts}/stamp
  DEPENDS $<TARGET_OBJECTS:wavesmith_counted> tools/train/compiled.txt tools/train/handwritten.s
  COMMENT "Counting the paths of the hot files")
add_custom_target(count_paths DEPENDS ${counts}/stamp)
add_dependencies(wavesmith_tuned count_paths)

set_property(TARGET wavesmith_core PROPERTY SOURCES
             $<TARGET_OBJECTS:wavesmith_tuned> $<TARGET_OBJECTS:wavesmith_cold>)
