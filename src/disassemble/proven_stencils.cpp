#include "disassemble/proven_stencils.h"

#include <algorithm>
#include <utility>

#include "codec/rules.h"

namespace wavesmith::disassemble {
namespace {

uint8_t count_scalar_sources(const Instruction& instruction) {
  return std::ranges::count_if(instruction.shape().positional(), [&](const Operand& operand) {
    if (operand.kind != OperandKind::Register) return operand.kind == OperandKind::Constant;
    const unsigned code = instruction.register_code(operand);
    return !operand.is(OperandFlag::Out) && !code::is_vector(code) && !code::is_inline(code);
  });
}

}  // namespace

/// The slot that holds the kind, or else the free one where it belongs.
ProvenStencils::ProvenKind& ProvenStencils::slot_for(uint64_t kind) {
  constexpr uint64_t kScatter = 0x9e3779b97f4a7c15;
  for (size_t index = kind * kScatter >> (std::countl_zero(kinds_.size()) + 1);; ++index) {
    ProvenKind& slot = kinds_[index & (kinds_.size() - 1)];
    if (slot.kind == kind || slot.kind == Stencils::kNoKind) return slot;
  }
}

void ProvenStencils::add(const ProvenKind& proven) {
  if (2 * ++count_ > kinds_.size()) {
    for (const ProvenKind& old :
         std::exchange(kinds_, std::vector<ProvenKind>(4 * kinds_.size()))) {
      if (old.kind != Stencils::kNoKind) slot_for(old.kind) = old;
    }
  }
  slot_for(proven.kind) = proven;
}

void ProvenStencils::learn(const Instruction& instruction) {
  if (!Stencils::can_hold(instruction.shape())) return;
  std::array<char, kMaxInstructionText> room;
  const auto match = [&] {
    TextWriter out(room.data());
    return stencils_.print(instruction.bits.data(), out);
  };
  Stencils::Match found = match();
  if (found.size == 0) {
    TextWriter out(room.data());
    stencils_.print_and_learn(instruction, out);
    found = match();
  }
  if (found.size == instruction.size && slot_for(found.kind).kind == Stencils::kNoKind) {
    const uint8_t scalar_sources = count_scalar_sources(instruction);
    add({found.kind, scalar_sources, may_break_rules(instruction.shape(), scalar_sources)});
  }
}

[[gnu::always_inline]] inline bool ProvenStencils::is_proven(const Stencils::Match& match,
                                                             const uint8_t* code) {
  const ProvenKind& proven = slot_for(match.kind);
  if (proven.kind == Stencils::kNoKind) return false;
  if (!proven.may_break_rules) return true;
  Instruction instruction{.form = &stencils_.form_of(match),
                          .size = static_cast<uint8_t>(match.size)};
  std::memcpy(instruction.bits.data(), code, Stencils::kBytesRead);
  return !check_rules(target(), instruction, proven.scalar_sources);
}

ProvenStencils::Run ProvenStencils::write_lines(ByteView code, size_t limit, TextStream& stream) {
  const size_t readable = code.size() - std::min(code.size(), Stencils::kBytesRead);
  const size_t end = std::min(limit, readable);
  Run run;
  while (run.size < end) {
    const Stencils::Block block = stencils_.look_up(&code[run.size], end - run.size);
    TextWriter& writer = stream.room(Stencils::Block::kMostWords * (Stencils::kLongestText + 2));
    TextWriter out = writer;  // A local copy stays in a register while characters are stored.
    for (size_t offset = 0; offset < block.size();) {
      out.put('\t');
      const Stencils::Match match = stencils_.print(block, offset, out);
      if (match.size == 0 || run.size + match.size > limit || !is_proven(match, &code[run.size])) {
        return run;
      }
      out.put('\n');
      writer = out;
      offset += match.size;
      run = {run.size + match.size, &stencils_.form_of(match)};
    }
  }
  return run;
}

}  // namespace wavesmith::disassemble
