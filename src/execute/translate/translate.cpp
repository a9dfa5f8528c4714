#include "execute/translate/translate.h"

#include "codec/decoder.h"
#include "execute/fault.h"
#include "execute/mode.h"
#include "execute/translate/sites.h"
#include "execute/translate/translators.h"

namespace wavesmith::execute {
namespace {

void translate_form(const Operands& operands, std::optional<RowSlot> redirect = {}) {
  switch (operands.operation().action) {
    case Action::Compute: return translate_compute(operands, redirect);
    case Action::LeftOut: operands.refuse(explain(operands.operation().omission));
    case Action::NoEffect:
    case Action::Wait: return;
    case Action::Load:
    case Action::Store:
    case Action::Atomic:
    case Action::LoadToLds:
    case Action::StoreFromLds: return translate_memory(operands);
    case Action::Branch: return translate_branch(operands);
    case Action::Control: return translate_control(operands);
    case Action::MoveLanes: return translate_lane_move(operands);
    case Action::Convert: return translate_conversion(operands);
    case Action::Dot: return translate_dot(operands, redirect);
    case Action::Matrix: return translate_matrix(operands);
  }
}

/// Both halves read their sources before either writes.
void translate_dual(const Operands& first, const Operands& second) {
  Emitter& emitter = first.emitter();
  const Operand& result = *first.result();
  const RowSlot held = emitter.temporary_rows(result.dwords);
  translate_form(first, held);
  translate_form(second);
  emitter.copy(first.rows(result), held, result.dwords);
}

bool needs_index(const Emitter& emitter, const Instruction& instruction) {
  return operation_of(instruction.form->opcode)
             .is(Qualifier::RelativeSource, Qualifier::RelativeDestination) ||
         (emitter.mode(mode::kIndexing) != 0 && !emitter.has(Feature::Gfx10) &&
          instruction.shape().is(Trait::Valu));
}

bool is_skipped(const Emitter& emitter, const Instruction& instruction) {
  return emitter.mode(mode::kVectorSkip) != 0 && !emitter.has(Feature::Gfx10) &&
         !instruction.shape().is(Trait::Salu, Trait::ScalarMemory);
}

void translate_instruction(Emitter& emitter, const Instruction& instruction) {
  const Operands operands(emitter, instruction, *instruction.form);
  if (instruction.second == nullptr) return translate_form(operands);
  translate_dual(operands, Operands(emitter, instruction, *instruction.second));
}

/// An instruction whose registers depend on m0 is translated anew for each value of it. The block
/// before it ends by noting that value, and its own block holds nothing else.
void note_index(Emitter& emitter) {
  const ScalarSlot m0 = slots::scalar(code::m0(*emitter.machine().target.processor));
  emitter.call([=](Wave& wave) { wave.index = wave[m0]; });
}

/// False if the block ends with it, or before it.
bool add_instruction(const Machine& machine, ConstantPool& constants, Block& block, ByteView code) {
  Instruction instruction;
  const bool is_valid = decode(machine.target, code, instruction);
  Emitter emitter(machine, constants, block, block.end, instruction.size);
  if (machine.is_observed) block.sites.push_back({.pc = block.end});
  if (is_valid && !block.key.index && needs_index(emitter, instruction)) {
    note_index(emitter);
    return false;
  }
  const size_t first_step = block.steps.size();
  ++block.instructions;
  block.last = block.end;
  block.end += instruction.size;
  try {
    if (!is_valid)
      raise(rule::kIllegal, "these bytes are not an instruction of {}",
            machine.target.processor->name());
    if (!is_skipped(emitter, instruction)) {
      translate_instruction(emitter, instruction);
      if (machine.is_observed) block.sites.back() = describe_site(emitter, instruction);
    }
  } catch (const Fault& fault) {
    block.steps.resize(first_step);
    block.places.resize(first_step);
    emitter.call([fault](Wave&) { throw Fault(fault); });
    return false;
  }
  if (block.key.index) emitter.call([](Wave& wave) { wave.index.reset(); });
  return !emitter.ends_block() && !block.key.index;
}

/// Once the steps no longer move.
void give_steps_to_sites(Block& block) {
  size_t next = 0;
  for (Site& site : block.sites) {
    const size_t first = next;
    while (next < block.steps.size() && block.places[next] == site.pc) ++next;
    site.steps = std::span(block.steps).subspan(first, next - first);
  }
}

}  // namespace

Block translate_block(const Machine& machine, ConstantPool& constants, const BlockKey& key) {
  if (machine.code_at(key.pc).empty()) {
    throw Fault{
        .rule = rule::kWildJump,
        .message = strformat("execution continues at {:#x}, where there is no code", key.pc),
        .address = key.pc};
  }
  Block block{.key = key, .last = key.pc, .end = key.pc};
  while (block.instructions < machine.block_instructions) {
    const ByteView code = machine.code_at(block.end);
    if (code.empty() || !add_instruction(machine, constants, block, code)) break;
  }
  give_steps_to_sites(block);
  block.stretches = cut_into_stretches(block.sites);
  return block;
}

}  // namespace wavesmith::execute
