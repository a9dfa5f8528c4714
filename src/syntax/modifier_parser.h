// Modifiers: the named settings, such as offset:16 or clamp, that follow the operands.
#pragma once

#include "codec/arguments.h"
#include "syntax/operand_reader.h"

namespace wavesmith {

/// The modifier that `word` turns on or, after "no", off; null if it is not such a word.
const NamedValue* find_switch(std::string_view word, const NamedValue* named);

/// Takes the switch that find_switch found at the cursor.
void parse_switch(const OperandReader& reader, const NamedValue& keyword, Arguments& arguments);

/// Takes any other modifier, given the named value of the word at the cursor. False, and stays, if
/// the word does not start one.
bool accept_modifier(const OperandReader& reader, const NamedValue* named, Arguments& arguments);

/// TH_*_BYPASS shares its code with another hint, and the scope tells them apart.
void check_bypass(const Arguments& arguments);

}  // namespace wavesmith
