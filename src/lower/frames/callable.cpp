// The prologue and epilogue of a callable function.
//
// Registers are saved before the stack pointer moves, and restored after it has moved back, so the
// slots need no other base. SGPRs are spilled to lanes of VGPRs, which are themselves saved in
// every lane.
#include <algorithm>

#include "lower/frames/generator.h"
#include "support/bits.h"

namespace wavesmith::lower {
namespace {

using abi::kFramePointer;
using abi::kStackPointer;
using enum Opcode;
using Lifetime = RegisterPool::Lifetime;

constexpr uint32_t kWord = 4;

/// The lanes in which a saved register must get its value back.
enum class Lanes : uint8_t { Active, Inactive, All };

struct Slot {
  Register saved;
  Lanes lanes;
};

class CallableGenerator final : public Generator {
 public:
  explicit CallableGenerator(const FrameContext& subject) : Generator(subject) {
    RegisterPool pool(subject, abi::kBasePointer);
    frame_.take_base_pointer(pool);
    keep_specials(pool);
    // Saving a spare register moves the objects, and larger offsets may in turn need a spare.
    RegisterPool trial = pool;
    choose_saves(trial);
    frame_.take_spares(pool, header_bytes() + kWord * Frame::kMostSpares);
    choose_saves(pool);
    frame_.lay_out(header_bytes());
    if (!slots_.empty() || frame_.uses_memory) frame_.forbid_stack_pointer_writes();
    while (!abi::is_temporary_sgpr(target_, declaration_.convention, exec_keeper_))
      exec_keeper_ += 2;
  }

 private:
  uint32_t header_bytes() const { return frame_.incoming_bytes + kWord * slots_.size(); }

  /// A special input needs a copy unless it is still in its register at every call.
  void keep_specials(RegisterPool& pool) {
    for (const abi::SpecialInput& input : abi::special_inputs()) {
      const RegisterRange place = registers_of(input);
      if (!has(calls_.specials, input.which) ||
          (!calls_.may_repeat && !body_.written.meets(place.first, place.count))) {
        continue;
      }
      kept_specials_.push_back(input);
      if (input.in_vgpr)
        ids_keeper_ = pool.take_vgpr(Lifetime::AcrossCalls, "for the work-item IDs");
    }
  }

  bool must_save_sgpr(Register number, const RegisterSet& changed) const {
    if (number == frame_.base_pointer) return true;
    // amdgpu_gfx need not preserve s34, but llc's realigned functions rely on it across calls.
    if (number == abi::kBasePointer)
      return changed.contains(number) || calls_.may_lose_base_pointer;
    if (number == kStackPointer || !abi::keeps_sgpr(target_, declaration_.convention, number)) {
      return false;
    }
    const auto loses_it = [&](Convention callee) {
      return number / 2 == abi::kReturnAddress / 2 || !abi::keeps_sgpr(target_, callee, number);
    };
    return changed.contains(number) || std::ranges::any_of(calls_.conventions, loses_it);
  }

  void choose_saves(RegisterPool& pool) {
    RegisterSet changed = body_.written;
    changed.join(pool.taken());
    if (frame_.uses_frame_pointer) changed.insert(kFramePointer);

    in_lanes_.clear();
    for (Register number = 0; number < target_.processor->sgprs; ++number) {
      if (must_save_sgpr(number, changed)) in_lanes_.push_back(number);
    }
    saved_sgprs_ = in_lanes_.size();
    for (const abi::SpecialInput& input : kept_specials_) {
      for (unsigned i = 0; i < input.count && !input.in_vgpr; ++i)
        in_lanes_.push_back(input.first + i);
    }

    slots_.clear();
    while (slots_.size() * target_.wave_size() < in_lanes_.size()) {
      slots_.push_back({pool.take_vgpr_to_restore("to save SGPRs in"), Lanes::All});
    }
    for (unsigned number = 0; number < code::kVectorCount; ++number) {
      choose_slot(reg::kVgpr + number, abi::keeps_vgpr(number), changed);
    }
    if (!target_.has(Feature::Gfx90a)) return;
    for (unsigned number = 0; number < code::kVectorCount; ++number) {
      choose_slot(reg::kAgpr + number, abi::keeps_agpr(target_, number), changed);
    }
  }

  void choose_slot(Register number, bool is_kept, const RegisterSet& changed) {
    if (!changed.contains(number)) return;
    if (body_.written_in_any_lane.contains(number)) {
      slots_.push_back({number, is_kept ? Lanes::All : Lanes::Inactive});
    } else if (is_kept) {
      slots_.push_back({number, Lanes::Active});
    }
  }

  /// The VGPR that an SGPR is spilled to. Those VGPRs have the first slots.
  Argument lane_holder(const CodeBuilder& code, size_t lane) const {
    return code.regs(slots_[lane / target_.wave_size()].saved);
  }

  Argument lane_number(size_t lane) const {
    return imm(static_cast<int64_t>(lane % target_.wave_size()));
  }

  void read_lane(CodeBuilder& code, size_t lane) const {
    code.add(VReadlaneB32,
             {code.regs(in_lanes_[lane]), lane_holder(code, lane), lane_number(lane)});
  }

  bool has_slots(Lanes lanes) const { return std::ranges::count(slots_, lanes, &Slot::lanes) != 0; }

  /// The address of the first slot. After many stack arguments, it needs a base register of its
  /// own.
  ScratchPlace reach_slots(CodeBuilder& code) const {
    if (slots_.empty() || header_bytes() - kWord <= abi::scratch_of(target_).largest_offset) {
      return {.base = kStackPointer, .offset = frame_.incoming_bytes};
    }
    const Register base = exec_keeper_ + 2;
    code.settle_scalar_writes();
    code.advance(base, kStackPointer, frame_.incoming_bytes);
    return {.base = base};
  }

  void transfer_slots(CodeBuilder& code, Direction direction, Lanes lanes,
                      ScratchPlace place) const {
    for (const Slot& slot : slots_) {
      if (slot.lanes == lanes) code.transfer(direction, {slot.saved, 1}, place);
      place.offset += kWord;
    }
  }

  void transfer_all_slots(CodeBuilder& code, Direction direction) const {
    const ScratchPlace first = reach_slots(code);
    transfer_slots(code, direction, Lanes::Active, first);
    if (!has_slots(Lanes::Inactive) && !has_slots(Lanes::All)) return;
    constexpr MaskOpcode kMove{SMovB32, SMovB64};
    code.add(has_slots(Lanes::Inactive) ? MaskOpcode{SXorSaveexecB32, SXorSaveexecB64}
                                        : MaskOpcode{SOrSaveexecB32, SOrSaveexecB64},
             {code.mask(exec_keeper_), imm(-1)});
    transfer_slots(code, direction, Lanes::Inactive, first);
    if (has_slots(Lanes::Inactive) && has_slots(Lanes::All)) {
      code.add(kMove, {code.exec(), imm(-1)});
    }
    transfer_slots(code, direction, Lanes::All, first);
    code.settle_scalar_writes();
    code.add(kMove, {code.exec(), code.mask(exec_keeper_)});
  }

  /// A caller may leave any load in flight, and an export that still reads its registers.
  Wait wait_for_caller() const {
    Wait all;
    const auto require = [&](std::initializer_list<Counter> counters) {
      for (const Counter counter : counters) all.require(counter, 0);
    };
    require({Counter::Load, Counter::Share});
    if (!target_.has(Feature::Gfx12_5)) require({Counter::Export});
    if (target_.has(Feature::Gfx12)) require({Counter::Scalar});
    if (target_.has(Feature::Gfx12) && target_.has(Feature::Image)) {
      require({Counter::Sample, Counter::Bvh});
    }
    return all;
  }

  void enter(CodeBuilder& code) const override {
    code.wait(wait_for_caller());
    transfer_all_slots(code, Direction::Store);
    for (size_t lane = 0; lane < in_lanes_.size(); ++lane) {
      code.add(VWritelaneB32,
               {lane_holder(code, lane), code.regs(in_lanes_[lane]), lane_number(lane)});
    }
    for (const abi::SpecialInput& input : kept_specials_) {
      if (input.in_vgpr)
        code.add(VMovB32, {code.regs(ids_keeper_), code.regs(registers_of(input).first)});
    }
    if (frame_.base_pointer != reg::kNone) code.copy(frame_.base_pointer, kStackPointer);
    if (frame_.is_realigned()) {
      code.advance_and_align(kFramePointer, kStackPointer, header_bytes(), frame_.alignment);
    } else if (frame_.uses_frame_pointer) {
      code.copy(kFramePointer, kStackPointer);
    }
    if (frame_.moves_stack_pointer) code.advance(kStackPointer, kStackPointer, frame_.size);
    if (frame_.moves_stack_pointer || frame_.uses_frame_pointer) code.settle_scalar_writes();
  }

  void leave(CodeBuilder& code) const override {
    if (frame_.base_pointer != reg::kNone) {
      code.copy(kStackPointer, frame_.base_pointer);
    } else if (frame_.uses_frame_pointer && !frame_.is_realigned()) {
      code.copy(kStackPointer, kFramePointer);
    } else if (frame_.moves_stack_pointer) {
      code.advance(kStackPointer, kStackPointer, -int64_t{frame_.size});
    }
    for (size_t lane = 0; lane < saved_sgprs_; ++lane) read_lane(code, lane);
    transfer_all_slots(code, Direction::Load);

    Wait unfinished = body_.unfinished;
    const auto loads = [&](const Pseudo& pseudo) {
      return pseudo.kind == Pseudo::Kind::Load ||
             (pseudo.kind == Pseudo::Kind::Store && !target_.has(Feature::Gfx10));
    };
    if (!slots_.empty() ||
        (frame_.uses_memory && std::ranges::any_of(declaration_.pseudos, loads))) {
      unfinished.require(Counter::Load, 0);
    }
    code.wait(unfinished);
    if (!slots_.empty() || body_.written.count(0, reg::kM0) != 0) code.settle_all_writes();
    code.add(SSetpcB64, {code.regs(abi::kReturnAddress, 2)});
  }

  void prepare_call(CodeBuilder& code, const Call& call) const override {
    size_t lane = saved_sgprs_;
    for (const abi::SpecialInput& input : kept_specials_) {
      const bool is_wanted = has(call.specials, input.which);
      if (input.in_vgpr) {
        if (is_wanted)
          code.add(VMovB32, {code.regs(registers_of(input).first), code.regs(ids_keeper_)});
        continue;
      }
      for (const size_t end = lane + input.count; lane < end; ++lane) {
        if (is_wanted) read_lane(code, lane);
      }
    }
    if (lane != saved_sgprs_ && call.specials.any()) code.settle_lane_reads();
  }

  std::vector<abi::SpecialInput> kept_specials_;
  Register ids_keeper_ = reg::kNone;
  std::vector<Register> in_lanes_;  ///< The saved SGPRs, then the kept special inputs.
  size_t saved_sgprs_ = 0;
  std::vector<Slot> slots_;

  /// The first of three SGPRs that are dead at entry and at return. The body may use them freely.
  Register exec_keeper_ = 0;
};

}  // namespace

FrameCode lower_callable(const FrameContext& subject) { return CallableGenerator(subject).run(); }

}  // namespace wavesmith::lower
