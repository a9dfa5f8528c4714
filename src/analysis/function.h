// A function as every analysis sees it: decoded instructions, the registers that each one reads
// and writes, and the control-flow graph.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/access.h"
#include "isa/operation.h"

namespace wavesmith::analysis {

/// An index into Function::steps or Function::blocks.
using Index = uint32_t;
inline constexpr Index kNoIndex = UINT32_MAX;

/// The low 32 bits of an address, which are unique within a code object.
using Address = uint32_t;

/// Resolves relocations and address tables, using the file that contains the code. The base class
/// resolves nothing.
class AddressResolver {
 public:
  virtual ~AddressResolver() = default;

  /// The value of the literal at this address after linking; nothing if unknown.
  virtual std::optional<uint32_t> literal(Address /*place*/, uint32_t stored) const {
    return stored;
  }

  /// The pointer stored at this address in a constant table, such as the GOT.
  virtual std::optional<Address> pointer(Address /*place*/) const { return std::nullopt; }

  /// The target of a branch that has a relocation; otherwise `encoded`.
  virtual Address branch_target(Address /*branch*/, Address encoded) const { return encoded; }
};

/// The bytes of one function. Its entry is the first byte.
struct Code {
  ByteView bytes;
  Address address = 0;
  bool is_kernel = false;  ///< The hardware starts it: a kernel or a shader.
  const AddressResolver* resolver = nullptr;
  bool is_callable = false;   ///< A function symbol names it, and it is not a kernel.
  uint32_t second_entry = 0;  ///< If not 0, the hardware may start the kernel at this offset too.
};

/// One instruction of a function. Variables call it, or its index, a "step".
struct DecodedInstruction {
  Instruction instruction;
  uint32_t offset = 0;  ///< In bytes, from the start of the function.
  uint32_t first_access = 0;
  uint32_t access_count = 0;
  Index target = kNoIndex;  ///< Its branch or call target, if that is in the function.

  Opcode opcode() const { return instruction.form->opcode; }
  const Shape& shape() const { return instruction.shape(); }
  const Operation& operation() const { return operation_of(opcode()); }

  /// The operation that makes this access: a dual instruction has one for each half.
  const Operation& operation(const Access& access) const {
    return access.second ? operation_of(instruction.second->opcode) : operation();
  }

  std::string_view name() const { return instruction.form->name().view(); }
  uint32_t end_offset() const { return offset + instruction.size; }
};

/// A basic block. A call does not end one.
struct Block {
  Index first = 0;
  Index end = 0;
  Index next = kNoIndex;   ///< The fall-through successor.
  Index taken = kNoIndex;  ///< The branch target.
  Index rank = kNoIndex;   ///< Its index in Function::order; kNoIndex for dead code and padding.
  bool is_root = false;    ///< Entered other than by an edge, as by a computed jump.
  bool is_entry = false;   ///< The root at Code::second_entry, where a wave starts afresh.
  uint32_t first_predecessor = 0;
  uint32_t predecessor_count = 0;

  std::array<Index, 2> successors() const { return {next, taken}; }  ///< Either may be kNoIndex.
};

struct Function {
  /// Words that do not decode are skipped, and no path leads through them.
  Function(const Target& target, const Code& code);

  /// For instructions that are already decoded. Each must have its offset and its branch target.
  Function(const Target& target, const Code& code, std::vector<DecodedInstruction> steps);

  std::span<const Access> accesses(const DecodedInstruction& step) const {
    return {all_accesses.data() + step.first_access, step.access_count};
  }
  std::span<const Access> accesses(Index step) const { return accesses(steps[step]); }

  /// Only reachable predecessors.
  std::span<const Index> predecessors(const Block& block) const {
    return {all_predecessors.data() + block.first_predecessor, block.predecessor_count};
  }

  /// True for a callable function's jump through s[30:31], which holds the return address.
  bool returns(const DecodedInstruction& step) const;

  /// kNoIndex if no instruction starts there.
  Index step_at(uint64_t offset) const;
  Index block_of(Index step) const;

  Target target;
  Code code;
  std::vector<DecodedInstruction> steps;  ///< Sorted by offset.
  std::vector<Block> blocks;              ///< Sorted by offset.
  std::vector<Index> order;               ///< The blocks that can run, in reverse postorder.
  std::vector<Access> all_accesses;
  std::vector<Index> all_predecessors;
};

/// Sets the targets of instructions that have only their offsets.
void find_targets(const Target& target, const Code& code, std::vector<DecodedInstruction>& steps);

/// True for alignment padding: s_nop, s_code_end or zeros.
bool is_padding(const DecodedInstruction& step);

/// The target of a PC-relative instruction, such as s_branch or s_call_b64.
std::optional<Address> branch_destination(const Function& function, const DecodedInstruction& step);

}  // namespace wavesmith::analysis
