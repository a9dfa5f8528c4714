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

/// All that is known of a function before any code is made for it.
struct Subject {
  const Outline& outline;
  const Body& body;
  const Calls& calls;
  size_t number;  ///< Among the functions of the source.
  Context& context;
};

/// Hands out registers that the body never names, and through which no argument passes.
class RegisterPool {
 public:
  enum class Life : uint8_t { Brief, AcrossCalls };

  /// SGPRs below `first_sgpr` hold an entry function's inputs.
  RegisterPool(const Subject& subject, unsigned first_sgpr);

  // `purpose` completes "no register is free". Each throws SourceError.
  Register take_sgprs(unsigned count, Life life, std::string_view purpose);
  Register take_vgpr(Life life, std::string_view purpose);

  /// Nothing if there are none.
  std::optional<Register> try_sgprs(unsigned count, Life life);

  /// For a caller that will save and restore every lane of it.
  Register take_vgpr_to_restore(std::string_view purpose);

  const RegisterSet& taken() const { return taken_; }

 private:
  bool is_free(Register first, unsigned count) const;
  Register take_vgpr_from(unsigned first, Life life, std::string_view purpose);

  const Subject& subject_;
  unsigned first_sgpr_;
  RegisterSet taken_;
};

struct Frame {
  /// Throws SourceError if the body changes a register that the frame relies on.
  explicit Frame(const Subject& subject);

  /// Bounds the slots that saving the spare registers can add.
  static constexpr unsigned kMostSpares = 2;

  void take_base_pointer(RegisterPool& pool);

  /// Takes what the pseudo-instructions need, if at most so many bytes come before the objects.
  void take_spares(RegisterPool& pool, uint32_t header_bytes);

  /// Places the objects after so many bytes.
  void lay_out(uint32_t header_bytes);

  ScratchPlace place_of(const Pseudo& pseudo) const;

  /// True if the offsets of all these registers fit an instruction.
  bool reaches(ScratchPlace place, Registers data) const;

  bool is_realigned() const;
  void forbid_stack_pointer_writes() const;

  const Subject& subject;
  bool uses_memory = false;  ///< It has a pseudo-instruction other than `call` and `return`.
  bool is_dynamic = false;
  bool moves_stack_pointer = false;
  bool uses_frame_pointer = false;
  uint32_t alignment = abi::kStackAlignment;
  uint32_t incoming_bytes = 0;
  uint32_t outgoing_bytes = 0;

  Register descriptor = abi::kScratchDescriptor;
  Register base_pointer = reg::kNone;  ///< Keeps the stack pointer's first value, if s33 does not.
  Register spare_vgpr = reg::kNone;    ///< For an offset that does not fit.
  Register spare_sgpr = reg::kNone;    ///< For the size in frame_alloca,
  Register spare_mask = reg::kNone;    ///< and for finding it among the lanes.

  std::vector<uint32_t> offsets;  ///< Of each object, from its base register.
  uint32_t size = 0;              ///< Without the outgoing arguments.
};

}  // namespace wavesmith::lower
