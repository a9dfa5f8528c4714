# The files that the usual commands run through. Sets hot_sources to them, and hot_units to
# generated files that each include a group of them, so that calls within it can be inlined.
set(hot_sources)
set(hot_units)

function(add_hot_unit name)
  list(TRANSFORM ARGN REPLACE .+ ${PROJECT_SOURCE_DIR}/src/\\0.cpp OUTPUT_VARIABLE sources)
  list(TRANSFORM sources REPLACE .+ "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
  string(JOIN "" includes ${includes})
  set(unit ${PROJECT_BINARY_DIR}/generated/hot_${name}.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}")
  set(hot_sources ${hot_sources} ${sources} PARENT_SCOPE)
  set(hot_units ${hot_units} ${unit} PARENT_SCOPE)
endfunction()

add_hot_unit(assembler
  assemble/conditionals assemble/data_directives assemble/keywords assemble/macro assemble/output
  assemble/preprocessor assemble/statement assemble/symbol_directives
  codec/constants codec/encoder codec/encoder_constants codec/encoder_modifiers codec/rules
  syntax/argument_parser syntax/candidates syntax/cursor syntax/expression
  syntax/expression_context syntax/instruction_parser syntax/modifier_parser syntax/operand_reader
  syntax/register_parser syntax/symbolic/counters)
add_hot_unit(passes
  assemble/assemble assemble/assembler assemble/fixups assemble/layout assemble/message_directives
  assemble/object_builder assemble/padding_directives assemble/predefined assemble/reporter
  assemble/section assemble/section_directives assemble/sources
  elf/note elf/string_table elf/writer syntax/expression_evaluate)
add_hot_unit(basics
  isa/named_value isa/processor isa/target object/format
  support/arena support/byte_buffer support/file support/format support/spelling)
add_hot_unit(reader
  elf/object_reader elf/reader object/container/walk
  program/descriptor program/entry_state program/kernel program/program program/routine)
add_hot_unit(disassembler
  disassemble/code_scan disassemble/draft disassemble/listing disassemble/outline
  disassemble/piece_writer disassemble/pieces disassemble/proofreader disassemble/proven_stencils
  disassemble/statements syntax/instruction_printer syntax/stencils)
add_hot_unit(source
  disassemble/names disassemble/note_writer disassemble/rebuild disassemble/references
  disassemble/source disassemble/source_writer)
add_hot_unit(declarations
  assemble/amdgpu/common assemble/amdgpu/exact_directives assemble/amdgpu/kernel_code_directives
  assemble/amdgpu/kernel_directives assemble/amdgpu/metadata_directives
  assemble/amdgpu/target_directives object/descriptor)
add_hot_unit(metadata
  metadata/compiler_yaml metadata/compiler_yaml_packer metadata/document metadata/hsa
  metadata/msgpack metadata/yaml_dialect metadata/yaml_reader metadata/yaml_writer)
add_hot_unit(lowering
  assemble/functions/import assemble/functions/recording assemble/functions/scope
  lower/edits lower/names lower/routine lower/waits/delays
  lower/registers/liveness lower/registers/loads_in_flight lower/registers/placement
  lower/registers/pressure lower/registers/ranges lower/registers/rewrite lower/registers/uses)
add_hot_unit(checker
  analysis/access analysis/block_order analysis/function analysis/memory_roles analysis/resources
  analysis/scalar_values analysis/scoreboard analysis/wait_tracker analysis/waits
  analysis/hazards/distances analysis/hazards/kinds analysis/hazards/roles analysis/hazards/search
  analysis/values/arithmetic
  check/rules/encodings check/rules/errata
  codec/counters codec/decoder codec/operand_size codec/registers)
