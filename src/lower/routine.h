// A function as the list of instructions that the passes rewrite.
#pragma once

#include <optional>
#include <vector>

#include "lower/function_declaration.h"
#include "program/kernel.h"
#include "syntax/expression_context.h"
#include "syntax/instruction_parser.h"

namespace wavesmith::lower {

enum class Origin : uint8_t {
  Source,
  Data,    ///< Bytes that the source wrote as data. They are analysed as code, and never moved.
  Pseudo,  ///< A placeholder for a pseudo-instruction, until the frame is known.
  Generated,
  FrameLoad,  ///< Generated for frame_load, but the source decides when to wait for it.
};

struct Item {
  Instruction instruction;
  OperandFixup fixup;
  const char* where = nullptr;
  Symbol* label_after = nullptr;  ///< A label of generated code.

  /// The item that it branches to. A branch lands on whatever is later put before that item.
  Index target = kNoIndex;

  /// Its entry in FunctionDeclaration::statements if it has named operands, or else in
  /// FunctionDeclaration::pseudos.
  Index detail = kNoIndex;

  /// The run of consecutive instructions that it belongs to. Labels and data lie between runs.
  Index run = 0;

  /// For a literal relative to the last s_getpc_b64: the distance from it, in bytes, that the
  /// expression assumes.
  std::optional<int16_t> bytes_from_pc;

  Origin origin = Origin::Source;
  std::optional<Convention> callee;  ///< Set on the jump instruction of a `call`.
  bool is_before_data = false;       ///< It is followed by words that do not decode.
  bool cannot_be_relaxed = false;    ///< A far branch that has already been reported.

  Opcode opcode() const { return instruction.form->opcode; }
  bool is_generated() const { return origin == Origin::Generated || origin == Origin::FrameLoad; }
  bool has_names() const { return detail != kNoIndex && origin != Origin::Pseudo; }

  /// True if its branch target or its literal names a symbol other than `.`.
  bool is_symbolic() const;
};

/// A .function, or plain code from one function's symbol to the next.
struct Routine {
  Target target;
  bool is_kernel = false;
  bool is_callable = false;
  FunctionDeclaration* declaration = nullptr;  ///< Null for plain code.
  std::vector<Item> items;
  std::vector<Index> runs;  ///< Its original runs. A pass may leave one empty.

  /// For an HSA kernel: the parts of its descriptor and metadata that the analyses need.
  std::optional<program::Kernel> kernel;

  bool is_managed() const { return declaration != nullptr && declaration->is_managed(); }
};

/// Takes the errors and warnings of the passes.
class Messages : public WarningSink {
 public:
  virtual void error(const char* where, std::string message) = 0;
  virtual bool has_errors() const = 0;
};

/// What all the routines of a source share.
struct Context {
  ExpressionContext& expressions;
  Messages& messages;
  uint64_t room;  ///< The remaining memory budget for generated code, in bytes.
  unsigned long_jumps = 0;
};

/// The routine as an analysis::Function, with the same indices as its items. Editing the routine
/// invalidates it.
class RoutineFlow final : private analysis::AddressResolver {
 public:
  RoutineFlow(const Routine& routine, ExpressionContext& expressions);
  RoutineFlow(const RoutineFlow&) = delete;
  RoutineFlow& operator=(const RoutineFlow&) = delete;

  analysis::Function& function() { return function_; }

 private:
  std::optional<uint32_t> literal(analysis::Address place, uint32_t stored) const override;

  const Routine& routine_;
  ExpressionContext& expressions_;
  analysis::Function function_;
};

}  // namespace wavesmith::lower
