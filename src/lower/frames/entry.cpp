// An entry function's frame starts at address zero, so it never needs realigning.
#include "lower/frames/entry.h"

namespace wavesmith::lower {

RegisterPool EntryGenerator::plan_frame(unsigned input_sgprs, bool descriptor_can_be_first) {
  for (Register number = abi::kStackPointer; number <= abi::kFramePointer; ++number) {
    const bool is_set =
        number == abi::kStackPointer ? frame_.moves_stack_pointer : frame_.uses_frame_pointer;
    if (is_set && number < input_sgprs && body_.read_at_entry.contains(number)) {
      fail_at(declaration_.where, "'{}' reads an input from s{}, which its stack needs",
              declaration_.symbol->name, number);
    }
  }
  const unsigned reserved = frame_.moves_stack_pointer
                                ? abi::kBasePointer
                                : (needs_descriptor() ? abi::kScratchDescriptorSize : 0);
  RegisterPool pool(frame_.subject, std::max(input_sgprs, reserved));
  if (needs_descriptor() && !descriptor_can_be_first) {
    frame_.descriptor =
        pool.take_sgprs(abi::kScratchDescriptorSize, RegisterPool::Lifetime::AcrossCalls,
                        "for the scratch descriptor");
  }
  frame_.take_spares(pool, frame_.incoming_bytes);
  frame_.lay_out(frame_.incoming_bytes);
  return pool;
}

void EntryGenerator::add_wave_offset(CodeBuilder& code, Register from, Register wave_offset) const {
  const Register to = frame_.descriptor;
  code.add(Opcode::SAddU32, {code.regs(to), code.regs(from), code.regs(wave_offset)});
  code.add(Opcode::SAddcU32, {code.regs(to + 1), code.regs(from + 1), imm(0)});
  code.copy(to + 2, from + 2, 2);
}

void EntryGenerator::set_up_stack(CodeBuilder& code) const {
  if (frame_.uses_frame_pointer) code.add(Opcode::SMovB32, {code.regs(abi::kFramePointer), imm(0)});
  if (!frame_.moves_stack_pointer) return;
  code.add(Opcode::SMovB32, {code.regs(abi::kStackPointer),
                             imm(int64_t{frame_.size} * abi::scratch_of(target_).scale)});
}

void EntryGenerator::prepare_call(CodeBuilder& code, const Call& /*call*/) const {
  code.copy(abi::kScratchDescriptor, frame_.descriptor, abi::kScratchDescriptorSize);
}

}  // namespace wavesmith::lower
