// Writes generated instructions, with the idioms that differ between processors from gfx8 on.
#pragma once

#include "codec/counters.h"
#include "generated/opcodes.h"
#include "lower/edits.h"

namespace wavesmith::lower {

/// A place in scratch: the sum of whichever of the three are there.
struct ScratchPlace {
  Register base = reg::kNone;     ///< An SGPR that counts as the stack pointer does.
  Register pointer = reg::kNone;  ///< A VGPR that counts bytes.
  uint32_t offset = 0;
};

enum class Direction : uint8_t { Load, Store };

/// The code by which an operand names the register. A VGPR above 255 loses its bank.
unsigned code_of(const Processor& processor, Register number);

constexpr Argument imm(int64_t value) { return number_argument(value); }

/// An operand that layout or the linker fills in.
Argument late(Value value);

/// An instruction for a lane mask, in both sizes.
struct MaskOpcode {
  Opcode wave32;
  Opcode wave64;
};

class Code {
 public:
  /// With buffer scratch, `descriptor` is the first of its four SGPRs.
  explicit Code(const Target& target, Register descriptor = abi::kScratchDescriptor)
      : target_(target), scratch_(abi::scratch_of(target)), descriptor_(descriptor) {}

  /// Lets operands be named registers of this function.
  void use_names(Outline& outline) { statements_ = &outline.statements; }

  Item& add(Opcode opcode, std::initializer_list<Argument> operands = {},
            std::span<const ModifierArgument> modifiers = {});
  Item& add(MaskOpcode opcode, std::initializer_list<Argument> operands) {
    return add(target_.wave32 ? opcode.wave32 : opcode.wave64, operands);
  }
  void add(const Instruction& instruction);
  void wait(const Wait& wait);

  /// Defines it after the last instruction.
  void label(Symbol& label);

  /// To a label of this code, before or after.
  void branch(Opcode opcode, ExpressionContext& expressions, Symbol& label);

  Sequence take();

  Argument regs(Register first, unsigned count = 1) const {
    return register_argument(code_of(*target_.processor, first), count);
  }

  // A lane mask is one SGPR or two.
  Argument mask(Register first) const { return regs(first, target_.wave32 ? 1 : 2); }
  Argument exec() const { return mask(reg::kExec); }

  /// Between SGPRs, which overlap only if `to` is the lower.
  void copy(Register to, Register from, unsigned count = 1);

  /// After SGPRs have been read from lanes for a callee, which may use them as an address at once.
  void settle_lane_reads();

  /// The address of the next instruction, whole, into a pair. `label` is then defined there.
  void read_pc(Register pair, Symbol* label = nullptr);

  // These two count in bytes of one lane, on registers that count as the stack pointer does.
  void advance(Register to, Register from, int64_t bytes);
  void advance_and_align(Register to, Register from, uint32_t bytes, uint32_t alignment);

  /// A lane's address in bytes, into a VGPR or an SGPR.
  void lane_address(Register to, Register base, uint32_t offset);

  /// The offset of each register must fit an instruction.
  void transfer(Direction direction, Registers data, ScratchPlace place);

  // On gfx120x a write to an SGPR may need a wait before the next read, depending on what callers
  // and callees did. No analysis of one function can rule that out, so these always wait there.
  void settle_scalar_writes();
  void settle_all_writes();

 private:
  void transfer_whole(Direction direction, Registers data, ScratchPlace place);
  bool is_gfx120x() const;

  const Target& target_;
  abi::Scratch scratch_;
  Register descriptor_;
  NamedStatements* statements_ = nullptr;
  std::vector<Item> items_;
  std::vector<std::pair<Index, const Symbol*>> branches_;
};

}  // namespace wavesmith::lower
