// All that the tables know of one instruction on one target.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "help/hazards.h"
#include "help/matrix.h"
#include "help/operands.h"
#include "help/page.h"

namespace wavesmith::help {

struct FormHelp {
  std::string mnemonic;  ///< With its suffix.
  unsigned size = 0;     ///< In bytes, without a literal.
  unsigned opcode = 0;
  std::vector<OperandHelp> operands;
  std::vector<ModifierHelp> modifiers;

  bool operator==(const FormHelp&) const = default;
};

struct OtherName {
  std::string_view name;
  ProcessorSet processors = 0;
};

/// As `run --profile` counts, in cycles.
struct CostHelp {
  std::string_view unit;
  unsigned cycles = 0;   ///< For which it occupies that unit.
  unsigned latency = 0;  ///< Until its result can be read. For memory it is an assumption.
  unsigned passes = 0;   ///< Of an MFMA.
};

struct InstructionHelp {
  /// The target must have it. Cost and layout follow the modifiers of `written`, if that is given.
  InstructionHelp(const Mnemonic& mnemonic, const Target& target,
                  const Instruction* written = nullptr);

  std::string_view name;
  Target target;
  std::string summary;
  std::string explanation;
  std::string_view operation;  ///< As its row has it.
  ProcessorSet processors = 0;
  std::vector<OtherName> other_names;
  std::vector<FormHelp> forms;
  std::vector<std::string> implicit_reads;
  std::vector<std::string> implicit_writes;
  std::vector<std::string> counters_raised;
  std::vector<std::string> counters_awaited;
  bool finishes_in_order = true;
  std::vector<HazardHelp> hazards;
  CostHelp cost;
  std::vector<MatrixHelp> matrices;
};

/// In any letter case, with or without a suffix such as _e32; null if no processor has it.
const Mnemonic* find_instruction(std::string_view name);

ProcessorSet processors_with(const Mnemonic& mnemonic);

/// Those that the target has, in the order in which the assembler tries them.
std::vector<const Form*> forms_on(const Target& target, const Mnemonic& mnemonic);

/// A widely used processor that has it, for when none is chosen.
Target usual_target(const Mnemonic& mnemonic);

/// Says which processors have it, and what this target calls it instead.
std::string absence_message(const Mnemonic& mnemonic, const Target& target);

Page page_of(const InstructionHelp& instruction);

}  // namespace wavesmith::help
