// The pseudo-instructions that are the same in every kind of function.
#include "lower/frames/generator.h"

#include <algorithm>
#include <bit>

#include "support/bits.h"

namespace wavesmith::lower {

using abi::kReturnAddress;
using abi::kStackAlignment;
using abi::kStackPointer;
using enum Opcode;

Generator::Generator(const FrameContext& subject)
    : declaration_(subject.declaration),
      body_(subject.body),
      calls_(subject.calls),
      target_(subject.declaration.target),
      frame_(subject) {}

void Generator::access(CodeBuilder& code, const Pseudo& pseudo) const {
  const RegisterRange data = pseudo.data;
  const bool loads = pseudo.kind == Pseudo::Kind::Load;
  ScratchPlace place = frame_.place_of(pseudo);
  if (!frame_.reaches(place, data)) {
    // Unlike a scalar addition, this leaves scc alone.
    place.pointer = loads && reg::is_vgpr(data.first) ? data.first : frame_.spare_vgpr;
    code.add(VMovB32, {code.regs(place.pointer), imm(place.offset)});
    place.offset = 0;
  }
  code.transfer(loads ? Direction::Load : Direction::Store, data, place);
}

/// The lanes share one stack pointer, so it must grow by the largest size. Loops while any active
/// lane wants more than the maximum so far.
void Generator::find_greatest_size(CodeBuilder& code, Register sizes, size_t index) const {
  ExpressionContext& expressions = frame_.subject.context.expressions;
  const Argument greatest = code.regs(frame_.spare_sgpr);
  const Argument lanes = code.mask(frame_.spare_mask);
  const Argument lane = code.regs(frame_.spare_mask);
  const std::string name = strformat(".Lframe_alloca.{}.{}", frame_.subject.number, index);
  Symbol& again = expressions.symbol(name);
  Symbol& done = expressions.symbol(name + ".done");
  code.add(SMovB32, {greatest, imm(0)});
  code.label(again);
  code.settle_all_writes();
  code.add(VCmpGtU32, {lanes, code.regs(sizes), greatest});
  code.add({SFf1I32B32, SFf1I32B64}, {lane, lanes});
  code.settle_scalar_writes();
  code.add(SCmpLtI32, {lane, imm(0)});
  code.branch(SCbranchScc1, expressions, done);
  code.add(VReadlaneB32, {greatest, code.regs(sizes), lane});
  code.branch(SBranch, expressions, again);
  code.label(done);
}

void Generator::allocate(CodeBuilder& code, const Pseudo& pseudo, size_t index) const {
  const Argument growth = pseudo.source ? code.regs(frame_.spare_sgpr) : Argument();
  if (pseudo.source) {
    Register size = pseudo.source.first;
    if (reg::is_vgpr(size)) {
      find_greatest_size(code, size, index);
      size = frame_.spare_sgpr;
    }
    code.settle_scalar_writes();
    code.add(SAddI32, {growth, code.regs(size), imm(kStackAlignment - 1)});
    code.settle_scalar_writes();
    code.add(SAndn2B32, {growth, growth, imm(kStackAlignment - 1)});
    code.settle_scalar_writes();
    if (const int shift = std::countr_zero(abi::scratch_of(target_).scale)) {
      code.add(SLshlB32, {growth, growth, imm(shift)});
    }
  }
  if (pseudo.alignment > kStackAlignment) {
    code.advance_and_align(kStackPointer, kStackPointer, 0, pseudo.alignment);
    code.settle_scalar_writes();
  }
  code.lane_address(pseudo.data.first, kStackPointer, 0);
  if (pseudo.source) {
    code.add(SAddI32, {code.regs(kStackPointer), code.regs(kStackPointer), growth});
  } else {
    code.advance(kStackPointer, kStackPointer,
                 static_cast<int64_t>(align_up(pseudo.bytes, kStackAlignment)));
  }
  code.settle_scalar_writes();
}

/// The call is about to overwrite s[30:31], so the callee's address can be built there.
void Generator::find_callee(CodeBuilder& code, Symbol& callee) const {
  // A relative address counts from its literal, which is this far into the instruction.
  constexpr int16_t kLiteralOffset = 4;
  const auto part = [&](Specifier specifier) {
    return late(frame_.subject.context.expressions.reference(callee, specifier));
  };
  const Argument low = code.regs(kReturnAddress);
  const Argument high = code.regs(kReturnAddress + 1);
  if (declaration_.has_absolute_calls) {
    code.add(SMovB32, {low, part(Specifier::Abs32Lo)});
    code.add(SMovB32, {high, part(Specifier::Abs32Hi)});
    return;
  }
  code.read_pc(kReturnAddress);
  code.add(SAddU32, {low, low, part(Specifier::Rel32Lo)}).bytes_from_pc = -kLiteralOffset;
  code.add(SAddcU32, {high, high, part(Specifier::Rel32Hi)}).bytes_from_pc = -kLiteralOffset;
}

void Generator::call(CodeBuilder& code, const Pseudo& pseudo, const Call& call) const {
  Register address = pseudo.source ? pseudo.source.first : kReturnAddress;
  const bool is_in_the_way =
      (address < abi::kScratchDescriptorSize && frame_.descriptor != abi::kScratchDescriptor) ||
      std::ranges::any_of(abi::special_inputs(), [&](const abi::SpecialInput& input) {
        return has(call.specials, input.which) && registers_of(input).contains(address);
      });
  if (is_in_the_way) {
    code.settle_scalar_writes();
    code.copy(kReturnAddress, address, 2);
    address = kReturnAddress;
  }
  prepare_call(code, call);
  if (pseudo.callee != nullptr) find_callee(code, *pseudo.callee);
  code.settle_all_writes();
  code.add(SSwappcB64, {code.regs(kReturnAddress, 2), code.regs(address, 2)}).callee =
      call.convention;
}

/// Charges the code to the memory budget. One `return` can expand to hundreds of instructions, and
/// a .rept can multiply that.
void Generator::claim_room(const Sequence& sequence, const char* where) const {
  constexpr uint64_t kBytesOfInstruction = 256;  // Including the analyses' data.
  uint64_t& room = frame_.subject.context.room;
  const uint64_t bytes = kBytesOfInstruction * sequence.items.size();
  if (bytes > room) {
    throw FatalError(where,
                     "the functions expand to too much code; --max-expansion raises the limit");
  }
  room -= bytes;
}

FrameCode Generator::run() const {
  const uint32_t most = abi::scratch_of(target_).largest_stack;
  if (frame_.size + frame_.outgoing_bytes > most) {
    fail_at(declaration_.where,
            "the frame of '{}' takes {} bytes, but a lane of {} can have only {}",
            declaration_.symbol->name, frame_.size + frame_.outgoing_bytes,
            target_.processor->name(), most);
  }
  FrameCode lowered{.frame_bytes = frame_.size,
                    .outgoing_bytes = frame_.outgoing_bytes,
                    .is_dynamic = frame_.is_dynamic};
  for (size_t index = 0; index < declaration_.pseudos.size(); ++index) {
    const Pseudo& pseudo = declaration_.pseudos[index];
    CodeBuilder code(target_, frame_.descriptor);
    switch (pseudo.kind) {
      case Pseudo::Kind::Enter: enter(code); break;
      case Pseudo::Kind::Load:
      case Pseudo::Kind::Store: access(code, pseudo); break;
      case Pseudo::Kind::Address: {
        const ScratchPlace place = frame_.place_of(pseudo);
        code.lane_address(pseudo.data.first, place.base, place.offset);
        if (reg::is_scalar(pseudo.data.first)) code.settle_scalar_writes();
        break;
      }
      case Pseudo::Kind::Alloca: allocate(code, pseudo, index); break;
      case Pseudo::Kind::Call: call(code, pseudo, calls_.by_pseudo.at(index)); break;
      case Pseudo::Kind::Return: leave(code); break;
    }
    Sequence& sequence = lowered.code.emplace_back(code.take());
    claim_room(sequence, pseudo.where);
    if (pseudo.kind != Pseudo::Kind::Load) continue;
    for (Item& item : sequence.items) item.origin = Origin::FrameLoad;
  }
  return lowered;
}

}  // namespace wavesmith::lower
