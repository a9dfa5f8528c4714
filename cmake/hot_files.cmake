# The files in which the commands spend their time. Sets hot_sources to them, and hot_units to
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
  assemble/conditionals assemble/data_directives assemble/macro assemble/output
  assemble/preprocessor assemble/statement assemble/symbol_directives
  codec/constants codec/encoder codec/encoder_constants codec/rules
  syntax/argument_parser syntax/cursor syntax/expression syntax/expression_context
  syntax/instruction_parser syntax/register_parser)
add_hot_unit(disassembler
  disassemble/code_scan disassemble/listing disassemble/pieces disassemble/proven_stencils
  syntax/instruction_printer syntax/stencils)
add_hot_unit(declarations
  assemble/amdgpu/common assemble/amdgpu/kernel_directives
  metadata/compiler_yaml_packer object/descriptor)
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
