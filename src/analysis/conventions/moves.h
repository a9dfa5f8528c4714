// Applies to ValueState the instructions that only move a value or add a constant to it.
#pragma once

#include "analysis/conventions/contract.h"
#include "analysis/conventions/value_state.h"

namespace wavesmith::analysis {

/// The lanes that are enabled after a write to exec. A mask that is not constant is assumed to be a
/// subset of the entry mask.
Lanes lanes_after(const Function& function, const DecodedInstruction& step, Lanes before);

class MoveTracker {
 public:
  /// `kept` is the registers that are callee-saved in any convention.
  MoveTracker(const Function& function, const RegisterSet& kept);

  void advance(Index step, ValueState& state);

  /// Applies a callee's effects. Call it after `advance` for the call instruction.
  void apply(const CallEffects& callee, ValueState& state);

  /// True once an instruction or a callee has stored to the stack.
  bool writes_stack() const { return writes_stack_; }

 private:
  const DecodedInstruction& step() const { return function_.steps[step_]; }
  const Access* find(Field field, bool second = false) const;
  Value operand(Field field) const;
  Value base(Field field);
  Value per_lane(Value value) const;
  Value address();

  bool follow();
  void write(Register number, TrackedValue content);
  void write_result(Value value);
  void spoil_results(const Access* but = nullptr);
  bool copy();
  bool compute();
  bool shift(Value value, Value count);
  void read_lane();
  void write_lane();
  uint32_t moved_words(const Access& data) const;
  void note_stored(const TrackedValue& content, bool is_followed);
  void store();
  void load();

  const Function& function_;
  const RegisterSet& kept_;
  abi::Scratch scratch_;
  Index step_ = 0;
  ValueState* state_ = nullptr;
  bool writes_stack_ = false;
};

}  // namespace wavesmith::analysis
