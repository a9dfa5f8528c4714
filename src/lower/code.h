// Emits generated instructions, hiding the differences between processors from gfx8 on.
#pragma once

#include "codec/counters.h"
#include "generated/opcodes.h"
#include "lower/edits.h"

namespace wavesmith::lower {

/// A scratch address: the sum of those of the three parts that are present.
struct ScratchPlace {
  Register base = reg::kNone;     ///< An SGPR, in the stack pointer's units.
  Register pointer = reg::kNone;  ///< A VGPR, in bytes.
  uint32_t offset = 0;
};

enum class Direction : uint8_t { Load, Store };

/// The operand code of a register. For a VGPR above 255 the bank is dropped.
unsigned code_of(const Processor& processor, Register number);

constexpr Argument imm(int64_t value) { return number_argument(value); }

/// An operand that layout or the linker fills in.
Argument late(Value value);

/// The wave32 and wave64 opcodes of a lane mask instruction.
struct MaskOpcode {
  Opcode wave32;
  Opcode wave64;
};

class CodeBuilder {
 public:
  /// With buffer scratch, `descriptor` is the first of its four SGPRs.
  explicit CodeBuilder(const Target& target, Register descriptor = abi::kScratchDescriptor)
      : target_(target), scratch_(abi::scratch_of(target)), descriptor_(descriptor) {}

  /// Allows the function's named registers as operands.
  void use_names(FunctionDeclaration& declaration) { statements_ = &declaration.statements; }

  Item& add(Opcode opcode, std::initializer_list<Argument> operands = {},
            std::span<const ModifierArgument> modifiers = {});
  Item& add(MaskOpcode opcode, std::initializer_list<Argument> operands) {
    return add(target_.wave32 ? opcode.wave32 : opcode.wave64, operands);
  }
  void add(const Instruction& instruction);
  void wait(const Wait& wait);

  /// Defines the label after the last instruction.
  void label(Symbol& label);

  /// Branches to a label of this code, forwards or backwards.
  void branch(Opcode opcode, ExpressionContext& expressions, Symbol& label);

  Sequence take();

  Argument regs(Register first, unsigned count = 1) const {
    return register_argument(code_of(*target_.processor, first), count);
  }

  // A lane mask is one SGPR or two.
  Argument mask(Register first) const { return regs(first, target_.wave32 ? 1 : 2); }
  Argument exec() const { return mask(reg::kExec); }

  /// Copies SGPRs. The ranges may overlap only if `to` is the lower.
  void copy(Register to, Register from, unsigned count = 1);

  /// Adds the wait states that a callee needs to use SGPRs from v_readlane_b32 as an address at
  /// once.
  void settle_lane_reads();

  /// Reads the next instruction's 64-bit address into `pair`, and defines `label` at that address.
  void read_pc(Register pair, Symbol* label = nullptr);

  // These two add per-lane bytes to a register that is in the stack pointer's units.
  void advance(Register to, Register from, int64_t bytes);
  void advance_and_align(Register to, Register from, uint32_t bytes, uint32_t alignment);

  /// Puts the per-lane byte address of `base` plus `offset` into a VGPR or an SGPR.
  void lane_address(Register to, Register base, uint32_t offset);

  /// Loads or stores registers. The offset of each must fit in an instruction.
  void transfer(Direction direction, RegisterRange data, ScratchPlace place);

  // On gfx120x a write to an SGPR may need a wait before the next read, depending on what callers
  // and callees did. Analysing one function cannot rule that out, so on gfx120x these always wait.
  void settle_scalar_writes();
  void settle_all_writes();

 private:
  void transfer_whole(Direction direction, RegisterRange data, ScratchPlace place);
  bool is_gfx120x() const;

  const Target& target_;
  abi::Scratch scratch_;
  Register descriptor_;
  NamedStatements* statements_ = nullptr;
  std::vector<Item> items_;
  std::vector<std::pair<Index, const Symbol*>> branches_;
};

}  // namespace wavesmith::lower
