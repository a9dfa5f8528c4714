// What an instruction does, in words, from the operation that its row states.
#pragma once

#include <string>
#include <string_view>

#include "codec/instruction.h"
#include "isa/data_type.h"

namespace wavesmith::help {

/// What follows "=" or "=>" in the row.
std::string_view row_text(Opcode opcode);

/// As isa/vocabulary.isa spells it, such as "src0".
std::string_view field_name(Field field);

/// Such as "f16x2"; empty for no type.
std::string type_name(DataType type);

/// One line: a formula such as "d = a + b", or a sentence.
std::string summary_of(const Form& form);

/// What else there is to say, such as which operand each letter of a formula stands for.
std::string explanation_of(const Form& form);

/// The type in which the operation reads or writes a positional operand; empty if it states none.
std::string operand_type(const Form& form, const Operand& operand);

}  // namespace wavesmith::help
