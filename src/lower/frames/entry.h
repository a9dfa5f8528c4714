// What kernels and shaders share: they start with no stack, and the body expects its inputs in the
// registers where the hardware put them.
#pragma once

#include "lower/frames/generator.h"

namespace wavesmith::lower {

class EntryGenerator : public Generator {
 protected:
  using Generator::Generator;

  bool needs_scratch() const { return frame_.uses_memory || frame_.moves_stack_pointer; }
  bool needs_descriptor() const {
    return needs_scratch() && abi::scratch_of(target_).through_buffer;
  }

  /// Lays out the frame, given how many SGPRs the hardware initialises. Returns the remaining pool.
  RegisterPool plan_frame(unsigned input_sgprs, bool descriptor_can_be_first);

  /// Points the scratch descriptor at this wave's part of scratch. `from` holds the initial one.
  void add_wave_offset(CodeBuilder& code, Register from, Register wave_offset) const;

  void set_up_stack(CodeBuilder& code) const;

  void leave(CodeBuilder& code) const override { code.add(Opcode::SEndpgm); }
  void prepare_call(CodeBuilder& code, const Call& call) const override;
};

}  // namespace wavesmith::lower
