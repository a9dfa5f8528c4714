// From laid-out sections to an ELF object: fixups are applied or become relocations, and symbols
// take their final values. The choices are LLVM's.
#pragma once

#include "assemble/output.h"
#include "elf/object.h"

namespace wavesmith::assemble {

/// Makes each undefined symbol that has the name of a section stand for that section's start.
void resolve_section_names(Output& output, ExpressionContext& expressions);

/// Reports what cannot be expressed. The object owns all that it points to.
elf::Object build_object(Output& output, ExpressionContext& expressions, Reporter& reporter);

/// Reports the branches that cannot reach their labels, and nothing else.
void check_branches(Output& output, ExpressionContext& expressions, Reporter& reporter);

/// LLVM takes a literal operand as relative to its own address if it names a symbol other than
/// through a difference, a function or an absolute specifier.
bool is_pc_relative_literal(const Expr& tree);

}  // namespace wavesmith::assemble
