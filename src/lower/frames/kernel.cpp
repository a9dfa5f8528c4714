// A kernel's prologue. Scratch and calls need inputs that the source did not enable, and each one
// shifts the later inputs up. So the prologue takes what it needs, and moves the others back.
#include "lower/frames/kernel.h"

#include "lower/frames/entry.h"
#include "program/entry_state.h"
#include "support/bits.h"

namespace wavesmith::lower {
namespace {

using abi::Special;
using object::Field;
using object::KernelDescriptor;
using enum Opcode;
using Lifetime = RegisterPool::Lifetime;

/// The field that each special input comes from, in the order of Special.
constexpr std::optional<Field> kSpecialSources[] = {
    Field::DispatchPtr,  Field::QueuePtr,     Field::KernargSegmentPtr,
    Field::DispatchId,   Field::WorkgroupIdX, Field::WorkgroupIdY,
    Field::WorkgroupIdZ, std::nullopt,        Field::WorkitemId};

constexpr int64_t kAllWorkitemIds = 2;

using Layout = std::map<Field, RegisterRange>;

/// The inputs that arrive in SGPRs, in their order.
program::EntryState sgpr_inputs(const KernelDescriptor& descriptor, const Target& target) {
  program::EntryState inputs = program::entry_state(descriptor, *target.processor);
  std::erase_if(inputs, [](const program::EntryValue& value) {
    return value.file != program::RegisterFile::Sgpr ||
           value.input == program::Input::UnassignedUserData;
  });
  return inputs;
}

Layout layout_of(const KernelDescriptor& descriptor, const Target& target) {
  Layout layout;
  for (const program::EntryValue& value : sgpr_inputs(descriptor, target)) {
    layout[field_of(value.input)] = {static_cast<Register>(value.first), value.count};
  }
  return layout;
}

Argument whole_hardware_register(std::string_view name) {
  constexpr BitField kSizeLessOne{11, 5};
  return imm(static_cast<int64_t>(kSizeLessOne.with(find_named(name)->code, 31)));
}

class KernelGenerator final : public EntryGenerator {
 public:
  KernelGenerator(const FrameContext& subject, KernelInputs& inputs)
      : EntryGenerator(subject), inputs_(inputs), expected_(layout_of(inputs.stated, target_)) {
    const KernelDescriptor& stated = inputs.stated;
    if (stated.get(Field::WavefrontSize32) != (target_.wave32 ? 1 : 0)) {
      fail_at(declaration_.where, "'{}' is assembled for wave{}, but its descriptor says otherwise",
              declaration_.symbol->name, target_.wave_size());
    }
    ask_for_inputs();
    actual_ = layout_of(inputs.actual, target_);
    input_sgprs_ = count_input_sgprs(inputs.actual, target_);

    // The scratch descriptor can use s[0:3] if the body does not, or only reads the one it enabled.
    const RegisterSet& in_the_way =
        expected_.contains(Field::PrivateSegmentBuffer) ? body_.written : body_.mentioned;
    RegisterPool pool = plan_frame(
        input_sgprs_, !in_the_way.meets(abi::kScratchDescriptor, abi::kScratchDescriptorSize));
    keep_specials(pool);
  }

 private:
  /// Enables an input. False if the source has explicitly disabled it.
  bool enable(Field field, int64_t value = 1) {
    if (!inputs_.stated.is_stated(field)) inputs_.actual.set(field, value);
    return inputs_.actual.get(field) != 0;
  }

  void require(Field field) {
    if (enable(field)) return;
    fail_at(declaration_.where, "'{}' has a stack, so its descriptor cannot have {}{} 0",
            declaration_.symbol->name, object::kFieldPrefix, field_name(field));
  }

  void ask_for_inputs() {
    if (needs_descriptor()) {
      require(Field::PrivateSegmentBuffer);
      require(Field::PrivateSegmentWavefrontOffset);
      sets_flat_scratch_ = (!calls_.empty() || body_.uses_flat) && enable(Field::FlatScratchInit);
    }
    for (const abi::SpecialInput& input : abi::special_inputs()) {
      const std::optional<Field> field = kSpecialSources[static_cast<size_t>(input.which)];
      // An input that is not passed is read from a ttmp register, so any callee may need it.
      const bool is_wanted = abi::is_passed(target_, input.which)
                                 ? has(calls_.specials, input.which)
                                 : !calls_.empty();
      if (is_wanted && field) enable(*field, input.in_vgpr ? kAllWorkitemIds : 1);
    }
    inputs_.passes_implicit_arguments = has(calls_.specials, Special::ImplicitArguments);
    const bool may_pad =
        declaration_.is_managed() && !inputs_.stated.is_stated(Field::UserSgprCount);
    if (may_pad || inputs_.actual.implied_user_sgprs() != inputs_.stated.implied_user_sgprs()) {
      settle_user_sgprs();
    }
  }

  void settle_user_sgprs() {
    KernelDescriptor& actual = inputs_.actual;
    const int64_t implied = actual.implied_user_sgprs();
    const int64_t most = actual.is_stated(Field::UserSgprCount) ? actual.get(Field::UserSgprCount)
                         : target_.has(Feature::Gfx12_5)        ? 32
                                                                : 16;
    if (implied > most) {
      fail_at(declaration_.where,
              "with its stack and its calls '{}' needs {} user SGPRs, but has room for {}",
              declaration_.symbol->name, implied, most);
    }
    // Some gfx110x processors misbehave in wave32 with fewer input SGPRs; llc pads to this too.
    constexpr int64_t kFewestInputs = 16;
    if (!target_.has(Feature::Gfx11) || target_.has(Feature::Gfx11_5) || !target_.wave32) return;
    const int64_t missing = kFewestInputs - count_input_sgprs(actual, target_);
    if (missing > 0) enable(Field::UserSgprCount, implied + missing);
  }

  void keep_specials(RegisterPool& pool) {
    for (const abi::SpecialInput& input : abi::special_inputs()) {
      const std::optional<Field> field = kSpecialSources[static_cast<size_t>(input.which)];
      if (!has(calls_.specials, input.which) || !field) continue;
      if (input.in_vgpr) {
        const Register place = registers_of(input).first;
        const bool can_stay = !calls_.may_repeat && !body_.mentioned.contains(place);
        keepers_[input.which] =
            can_stay ? place : pool.take_vgpr(Lifetime::AcrossCalls, "for the work-item IDs");
      } else if (actual_.contains(*field)) {
        const std::optional<Register> sgprs = pool.try_sgprs(input.count, Lifetime::AcrossCalls);
        if (!sgprs && lanes_ == reg::kNone) {
          lanes_ = pool.take_vgpr(Lifetime::AcrossCalls, "for the special inputs of its callees");
        }
        keepers_[input.which] = sgprs.value_or(lanes_);
      }
    }
  }

  void set_flat_scratch(CodeBuilder& code) const {
    const Register init = actual_.at(Field::FlatScratchInit).first;
    const Argument low = code.regs(init);
    const Argument high = code.regs(init + 1);
    const Argument wave = code.regs(actual_.at(Field::PrivateSegmentWavefrontOffset).first);
    if (target_.has(Feature::Gfx10)) {
      const Argument sum = code.regs(input_sgprs_);
      code.add(SAddU32, {sum, low, wave});
      code.add(SSetregB32, {whole_hardware_register("HW_REG_FLAT_SCR_LO"), sum});
      code.add(SAddcU32, {sum, high, imm(0)});
      code.add(SSetregB32, {whole_hardware_register("HW_REG_FLAT_SCR_HI"), sum});
      return;
    }
    const Argument scratch_low = code.regs(code::flat_scratch(*target_.processor));
    const Argument scratch_high = code.regs(code::flat_scratch(*target_.processor) + 1);
    if (target_.has(Feature::Gfx9)) {
      code.add(SAddU32, {scratch_low, low, wave});
      code.add(SAddcU32, {scratch_high, high, imm(0)});
    } else {
      // On gfx8 flat_scratch holds the size per lane, and the wave's offset in units of 256 bytes.
      code.add(SAddU32, {scratch_high, low, wave});
      code.add(SLshrB32, {scratch_high, scratch_high, imm(8)});
      code.add(SMovB32, {scratch_low, high});
    }
  }

  void keep_workitem_ids(CodeBuilder& code, Register keeper) const {
    const Argument packed = code.regs(keeper);
    const auto id = [&](int64_t axis) { return code.regs(reg::kVgpr + axis); };
    const int64_t last =
        std::clamp<int64_t>(inputs_.actual.get(Field::WorkitemId), 0, kAllWorkitemIds);
    if (last == 0 || target_.has(Feature::PackedWorkitemIds)) {
      code.add(VMovB32, {packed, id(0)});
      if (last != inputs_.stated.get(Field::WorkitemId)) {
        code.add(VAndB32,
                 {id(0), imm(static_cast<int64_t>(low_mask(abi::kWorkitemIdBits))), id(0)});
      }
      return;
    }
    for (int64_t next = last - 1; next >= 0; --next) {
      code.add(VLshlrevB32,
               {packed, imm(abi::kWorkitemIdBits), next + 1 == last ? id(last) : packed});
      code.add(VOrB32, {packed, packed, id(next)});
    }
  }

  void keep_special(CodeBuilder& code, const abi::SpecialInput& input, Register keeper) const {
    if (input.in_vgpr) return keep_workitem_ids(code, keeper);
    const std::optional<Field> field = kSpecialSources[static_cast<size_t>(input.which)];
    Register from = actual_.at(field.value_or(Field{})).first;
    if (input.which == Special::ImplicitArguments && inputs_.implicit_arguments != 0) {
      const Register sum = keeper == lanes_ ? reg::kVcc : keeper;
      code.add(SAddU32, {code.regs(sum), code.regs(from),
                         imm(static_cast<int64_t>(inputs_.implicit_arguments))});
      code.add(SAddcU32, {code.regs(sum + 1), code.regs(from + 1), imm(0)});
      from = sum;
    }
    if (keeper != lanes_) return code.copy(keeper, from, input.count);
    for (unsigned i = 0; i < input.count; ++i) {
      code.add(VWritelaneB32, {code.regs(keeper), code.regs(from + i), imm(input.first + i)});
    }
  }

  /// Inputs only move down, so copying them in order overwrites none that is still needed.
  void move_inputs_back(CodeBuilder& code) const {
    const bool descriptor_is_first =
        needs_descriptor() && frame_.descriptor == abi::kScratchDescriptor;
    for (const program::EntryValue& expected : sgpr_inputs(inputs_.stated, target_)) {
      Register from = actual_.at(field_of(expected.input)).first;
      for (unsigned to = expected.first; to < expected.first + expected.count; ++to, ++from) {
        if (descriptor_is_first && to < abi::kScratchDescriptorSize) continue;
        if (body_.mentioned.contains(to) || !calls_.empty()) code.copy(to, from);
      }
    }
  }

  void enter(CodeBuilder& code) const override {
    if (sets_flat_scratch_) set_flat_scratch(code);
    if (needs_descriptor()) {
      add_wave_offset(code, actual_.at(Field::PrivateSegmentBuffer).first,
                      actual_.at(Field::PrivateSegmentWavefrontOffset).first);
    }
    for (const auto& [which, keeper] : keepers_) {
      keep_special(code, abi::special_inputs()[static_cast<size_t>(which)], keeper);
    }
    move_inputs_back(code);
    set_up_stack(code);
  }

  void prepare_call(CodeBuilder& code, const Call& call) const override {
    EntryGenerator::prepare_call(code, call);
    for (const abi::SpecialInput& input : abi::special_inputs()) {
      if (!has(call.specials, input.which)) continue;
      // The ID indexes a table that only a compiler makes, for the kernels that it compiles.
      if (input.which == Special::LdsKernelId) code.add(SMovB32, {code.regs(input.first), imm(0)});
      const auto keeper = keepers_.find(input.which);
      if (keeper == keepers_.end() || keeper->second == registers_of(input).first) continue;
      if (input.in_vgpr) {
        code.add(VMovB32, {code.regs(registers_of(input).first), code.regs(keeper->second)});
      } else if (keeper->second != lanes_) {
        code.copy(input.first, keeper->second, input.count);
      } else {
        for (unsigned number = input.first; registers_of(input).contains(number); ++number) {
          code.add(VReadlaneB32, {code.regs(number), code.regs(lanes_), imm(number)});
        }
      }
    }
    if (lanes_ != reg::kNone && call.specials.any()) code.settle_lane_reads();
  }

  KernelInputs& inputs_;
  Layout expected_;
  Layout actual_;
  unsigned input_sgprs_ = 0;
  bool sets_flat_scratch_ = false;
  std::map<Special, Register> keepers_;
  Register lanes_ = reg::kNone;  ///< Holds inputs with no free SGPR; lane N has the one for sN.
};

}  // namespace

unsigned count_input_sgprs(const KernelDescriptor& descriptor, const Target& target) {
  return count_sgprs(program::entry_state(descriptor, *target.processor));
}

FrameCode lower_kernel(const FrameContext& subject, KernelInputs& inputs) {
  KernelInputs extended = inputs;
  FrameCode lowered = KernelGenerator(subject, extended).run();
  const FunctionDeclaration& declaration = subject.declaration;
  if (inputs.stated.get(Field::KernargPreloadLength) != 0 && !lowered.code.front().items.empty() &&
      !declaration.target.has(Feature::Gfx12_5)) {
    fail_at(declaration.where,
            "'{}' cannot both preload arguments and have a stack: the hardware would skip the "
            "prologue, with the rest of its first 256 bytes",
            declaration.symbol->name);
  }
  inputs = extended;
  return lowered;
}

}  // namespace wavesmith::lower
