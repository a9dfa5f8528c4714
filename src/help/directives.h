// The words of the language that are not instructions, each with a line of help.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "isa/processor.h"

namespace wavesmith::help {

/// Where a word may stand.
enum class WordKind : uint8_t {
  Directive,
  DescriptorField,    ///< In an .amdhsa_kernel block.
  PseudoInstruction,  ///< In a .function.
  FunctionOption,     ///< On the line of a .function.
  Input,              ///< As an operand in a .function.
  Symbol,             ///< In an expression.
};

struct WordHelp {
  WordKind kind;
  std::string_view name;
  std::string_view operands;
  std::string_view meaning;
};

std::vector<WordHelp> words();

/// "directive", "descriptor field" and so on.
std::string_view kind_name(WordKind kind);

/// False for a descriptor field that the processor lacks.
bool is_on(const WordHelp& word, const Processor& processor);

}  // namespace wavesmith::help
