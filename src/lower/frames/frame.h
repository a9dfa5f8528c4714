// A function's frame, and the registers that its generated code may have.
//
//   the stack pointer at entry    incoming arguments
//                                 saved registers
//                                 padding, if an object is aligned beyond the stack
//                                 objects
//                                 what frame_alloca gives out
//   the stack pointer             outgoing arguments, which are the start of the callee's frame
#pragma once

#include "lower/code.h"
#include "lower/frames/calls.h"

namespace wavesmith::lower {

/// Everything known about a function before its frame code is generated.
struct FrameContext {
  const FunctionDeclaration& declaration;
  const Body& body;
  const Calls& calls;
  size_t number;  ///< Its index among the source's functions.
  Context& context;
};

/// Hands out registers that the body never names, and through which no argument passes.
class RegisterPool {
 public:
  enum class Lifetime : uint8_t { Brief, AcrossCalls };

  /// SGPRs below `first_sgpr` hold an entry function's inputs.
  RegisterPool(const FrameContext& subject, unsigned first_sgpr);

  // `purpose` ends the error message "no SGPR is free ...". Each throws SourceError.
  Register take_sgprs(unsigned count, Lifetime life, std::string_view purpose);
  Register take_vgpr(Lifetime life, std::string_view purpose);

  /// Like take_sgprs, but returns nothing instead of throwing.
  std::optional<Register> try_sgprs(unsigned count, Lifetime life);

  /// For a VGPR that the prologue and epilogue will save and restore in every lane.
  Register take_vgpr_to_restore(std::string_view purpose);

  const RegisterSet& taken() const { return taken_; }

 private:
  bool is_free(Register first, unsigned count) const;
  Register take_vgpr_from(unsigned first, Lifetime life, std::string_view purpose);

  const FrameContext& subject_;
  unsigned first_sgpr_;
  RegisterSet taken_;
};

struct Frame {
  /// Throws SourceError if the body changes a register that the frame relies on.
  explicit Frame(const FrameContext& subject);

  /// Bounds the slots that saving the spare registers can add.
  static constexpr unsigned kMostSpares = 2;

  void take_base_pointer(RegisterPool& pool);

  /// Takes the spare registers that the pseudo-instructions need, assuming at most `header_bytes`
  /// before the objects.
  void take_spares(RegisterPool& pool, uint32_t header_bytes);

  /// Places the objects after the first `header_bytes`.
  void lay_out(uint32_t header_bytes);

  ScratchPlace place_of(const Pseudo& pseudo) const;

  /// True if the offsets of all these registers fit an instruction.
  bool reaches(ScratchPlace place, RegisterRange data) const;

  bool is_realigned() const;
  void forbid_stack_pointer_writes() const;

  const FrameContext& subject;
  bool uses_memory = false;  ///< It has a pseudo-instruction other than `call` and `return`.
  bool is_dynamic = false;
  bool moves_stack_pointer = false;
  bool uses_frame_pointer = false;
  uint32_t alignment = abi::kStackAlignment;
  uint32_t incoming_bytes = 0;
  uint32_t outgoing_bytes = 0;

  Register descriptor = abi::kScratchDescriptor;
  Register base_pointer = reg::kNone;  ///< The entry stack pointer, if s33 does not hold it.
  Register spare_vgpr = reg::kNone;    ///< For an offset that does not fit.
  Register spare_sgpr = reg::kNone;    ///< For the size in frame_alloca.
  Register spare_mask = reg::kNone;    ///< For finding the largest size among the lanes.

  std::vector<uint32_t> offsets;  ///< Of each object, from its base register.
  uint32_t size = 0;              ///< Without the outgoing arguments.
};

}  // namespace wavesmith::lower
