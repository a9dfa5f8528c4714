// What one function uses. call_graph.cpp adds its callees.
#include "analysis/resources.h"

#include <algorithm>

#include "analysis/data_flow.h"
#include "analysis/scalar_values.h"
#include "generated/opcodes.h"
#include "isa/calling_convention.h"
#include "support/bits.h"

namespace wavesmith::analysis {
namespace {

using abi::kBasePointer;
using abi::kFramePointer;
using abi::kStackPointer;

/// global_load_block and the like name 32 registers, of which m0 selects those to move.
bool is_block(const DecodedInstruction& step, const Access& access) {
  return access.count == 32 && step.shape().is(Trait::Vmem);
}

class UsageCounter {
 public:
  UsageCounter(const Function& function, Index number)
      : function_(function),
        number_(number),
        flat_scratch_(reg::flat_scratch(*function.target.processor)),
        own_{.address = function.code.address,
             .size = function.code.bytes.size(),
             .is_kernel = function.code.is_kernel} {}

  OwnUsage run() && {
    for_each_step([&](Index step) { count_registers(step); });
    if (leaves_) find_callees();
    // In a kernel that makes no calls, s32 is an ordinary register.
    has_stack_pointer_ = !own_.is_kernel || !own_.callees.empty() || own_.usage.indirect_call;
    if (has_stack_pointer_ || uses_scratch_) {
      for_each_step([&](Index step) { measure_stack(function_.steps[step]); });
    }
    own_.frame_bytes /= uses_scratch_ || function_.target.has(Feature::ArchitectedFlatScratch)
                            ? 1
                            : function_.target.wave_size();
    own_.usage.stack_bytes = std::max(own_.usage.stack_bytes, own_.frame_bytes);
    return std::move(own_);
  }

 private:
  template <typename Visit>
  void for_each_step(Visit visit) const {
    for (const Block& block : function_.blocks) {
      if (block.rank == kNoIndex) continue;
      for (Index step = block.first; step < block.end; ++step) visit(step);
    }
  }

  bool is_scratch_access(const DecodedInstruction& step) const {
    return step.shape().reads(ImplicitRegister::FlatScratch) && !step.shape().is(Trait::AnySegment);
  }

  bool leaves(const DecodedInstruction& step) const {
    if (!step.shape().is(Trait::Calls, Trait::Jumps)) return false;
    if (step.target != kNoIndex) return step.target == 0 && step.shape().is(Trait::Calls);
    return !function_.returns(step);
  }

  void count_registers(Index index) {
    const DecodedInstruction& step = function_.steps[index];
    Usage& usage = own_.usage;
    const auto raise = [&](RegisterPeak& peak, uint32_t count) {
      if (count > peak.count) peak = {count, number_, index};
    };
    for (const Access& access : function_.accesses(step)) {
      if (reg::is_agpr(access.first)) {
        raise(usage.agprs, access.end() - reg::kAgpr);
      } else if (reg::is_vgpr(access.first)) {
        raise(usage.vgprs, (is_block(step, access) ? access.first + 1 : access.end()) - reg::kVgpr);
      } else if (access.first < function_.target.processor->sgprs) {
        raise(usage.sgprs, access.end());
      } else if (access.first / 2 == reg::kVcc / 2) {
        usage.vcc = true;
      } else if (access.first / 2 == flat_scratch_ / 2 && !access.implicit) {
        usage.flat_scratch = true;
      }
    }
    uses_scratch_ |= is_scratch_access(step);
    usage.flat_scratch |= uses_scratch_;
    usage.dynamic_vgprs |= step.opcode() == Opcode::SAllocVgpr;
    leaves_ |= leaves(step);
  }

  void note_call(Index step, std::optional<Address> destination) {
    const bool is_call = function_.steps[step].shape().is(Trait::Calls);
    if (destination) own_.destinations.emplace_back(step, *destination);
    if (!destination) {
      // A kernel cannot make a tail call, so an unknown jump stays inside it.
      own_.usage.indirect_call |= is_call || !own_.is_kernel;
    } else if (*destination - own_.address >= own_.size ||
               (is_call && *destination == own_.address)) {
      own_.callees.push_back(*destination);
    }
  }

  void find_callees() {
    run_forward(function_, ScalarValues(), ScalarValues(),
                [&](const Block& block, ScalarValues& values, bool settled) {
                  for (Index index = block.first; index < block.end; ++index) {
                    const DecodedInstruction& step = function_.steps[index];
                    if (settled && leaves(step))
                      note_call(index, values.destination(function_, step));
                    values.advance(function_, step);
                  }
                });
  }

  const Access* find_access(const DecodedInstruction& step, Field field) const {
    const std::span<const Access> accesses = function_.accesses(step);
    const auto found = std::ranges::find_if(accesses, [&](const Access& a) { return a.is(field); });
    return found == accesses.end() ? nullptr : &*found;
  }

  bool names(const DecodedInstruction& step, Field field, Register number) const {
    const Access* access = find_access(step, field);
    return access != nullptr && access->first == number;
  }

  /// What the instruction sets the stack pointer to or adds to it, if that is a constant.
  std::optional<int32_t> stack_step(const DecodedInstruction& step) const {
    const ScalarValues constants;
    switch (step.opcode()) {
      case Opcode::SMovkI32:
      case Opcode::SAddkI32: return static_cast<int16_t>(step.instruction.get(Field::Simm16));
      case Opcode::SMovB32:
        if (names(step, Field::Src0, kFramePointer) || names(step, Field::Src0, kBasePointer)) {
          return 0;
        }
        return constants.operand(function_, step, Field::Src0);
      case Opcode::SAddI32:
      case Opcode::SAddU32:
      case Opcode::SSubI32:
      case Opcode::SSubU32: {
        const auto amount = constants.operand(function_, step, Field::Src1);
        if (!amount || !names(step, Field::Src0, kStackPointer)) return std::nullopt;
        return step.opcode() == Opcode::SAddI32 || step.opcode() == Opcode::SAddU32 ? *amount : 0;
      }
      default: return std::nullopt;
    }
  }

  /// True if the access is at a constant offset from the start of the function's frame.
  bool is_in_frame(const DecodedInstruction& step) const {
    if (!step.shape().is(Trait::Vmem) || find_access(step, Field::Vaddr) != nullptr) return false;
    if (own_.is_kernel)
      return is_scratch_access(step) && find_access(step, Field::Saddr) == nullptr;
    return names(step, is_scratch_access(step) ? Field::Saddr : Field::Soffset, kStackPointer);
  }

  void measure_stack(const DecodedInstruction& step) {
    if (step.shape().is(Trait::Valu)) return;
    if (has_stack_pointer_ && names(step, Field::Sdst, kStackPointer) &&
        find_access(step, Field::Sdst)->writes) {
      const std::optional<int32_t> growth = stack_step(step);
      own_.usage.dynamic_stack |= !growth;
      own_.frame_bytes = std::max<uint64_t>(own_.frame_bytes, std::max(growth.value_or(0), 0));
    }
    if (!is_in_frame(step)) return;
    const Operand* offset = step.shape().find(Field::Offset);
    const Access* data = find_access(step, Field::Vdata);
    if (data == nullptr) data = find_access(step, Field::Vdst);
    if (offset == nullptr || data == nullptr) return;
    const uint32_t start = offset->bits.get(step.instruction.bits);
    if (offset->is(OperandFlag::Signed) && start > offset->bits.max() / 2) return;
    // One register may hold as little as a byte, but a frame is a whole number of words.
    const uint64_t end = data->count == 1 ? align_up(start + 1, 4) : start + 4 * data->count;
    own_.usage.stack_bytes = std::max(own_.usage.stack_bytes, end);
  }

  const Function& function_;
  Index number_;
  Register flat_scratch_;
  OwnUsage own_;
  bool leaves_ = false;
  bool uses_scratch_ = false;
  bool has_stack_pointer_ = false;
};

}  // namespace

OwnUsage measure(const Function& function, Index number) {
  return UsageCounter(function, number).run();
}

}  // namespace wavesmith::analysis
