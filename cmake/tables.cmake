# Builds isagen, and runs it over isa/ to make the constant arrays that src/isa includes.
file(GLOB isagen_sources CONFIGURE_DEPENDS tools/isagen/*.cpp)
add_executable(isagen ${isagen_sources} src/support/format.cpp)
target_include_directories(isagen PRIVATE src)
target_compile_options(isagen PRIVATE -O1)

file(GLOB_RECURSE tables CONFIGURE_DEPENDS isa/*.isa)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/stamp
  BYPRODUCTS ${generated}/features.h ${generated}/vocabulary.h ${generated}/opcodes.h
             ${generated}/processors.inc ${generated}/named_values.inc ${generated}/forms.inc
             ${generated}/operations.inc ${generated}/expressions.inc
             ${generated}/foldings.inc ${generated}/spellings.inc ${generated}/costs.inc
  COMMAND isagen ${PROJECT_SOURCE_DIR}/isa ${generated}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
  DEPENDS isagen ${tables}
  COMMENT "Checking isa/ and generating its arrays")
add_custom_target(generate_tables DEPENDS ${generated}/stamp)

add_library(wavesmith_tables INTERFACE)
target_include_directories(wavesmith_tables SYSTEM INTERFACE ${PROJECT_BINARY_DIR})
add_dependencies(wavesmith_tables generate_tables)
