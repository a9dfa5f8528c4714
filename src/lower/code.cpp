#include "lower/code.h"

#include <algorithm>
#include <bit>

namespace wavesmith::lower {
namespace {

using enum Opcode;

constexpr uint32_t kWord = 4;

/// By the number of dwords, from one.
constexpr Opcode kScratchLoads[] = {ScratchLoadDword, ScratchLoadDwordx2, ScratchLoadDwordx3,
                                    ScratchLoadDwordx4};
constexpr Opcode kScratchStores[] = {ScratchStoreDword, ScratchStoreDwordx2, ScratchStoreDwordx3,
                                     ScratchStoreDwordx4};

}  // namespace

unsigned code_of(const Processor& processor, Register number) {
  if (reg::is_agpr(number)) return code::kAgpr + (number - reg::kAgpr);
  if (reg::is_vgpr(number)) return code::kVgpr + (number - reg::kVgpr) % code::kVectorCount;
  return number == reg::kM0 ? code::m0(processor) : number;
}

Argument late(Value value) {
  if (value.known()) return imm(value.number);
  return {.kind = Argument::Kind::Pending, .value = std::bit_cast<int64_t>(value.pending)};
}

Item& CodeBuilder::add(Opcode opcode, std::initializer_list<Argument> operands,
                       std::span<const ModifierArgument> modifiers) {
  const std::vector<const Form*> forms = forms_of(target_, opcode);
  Statements statements;
  statements.first.candidates = forms;
  Arguments& arguments = statements.first.arguments;
  for (const Argument& operand : operands) arguments.positional.add() = operand;
  for (const ModifierArgument& modifier : modifiers) arguments.modifiers.add() = modifier;
  ParsedInstruction parsed;
  try {
    encode_statements(target_, nullptr, statements, parsed);
  } catch (const Error& error) {
    fail("{} (in a generated {})", error.what(), forms.front()->name().view());
  }
  return items_.emplace_back(
      Item{.instruction = parsed.instruction,
           .fixup = parsed.fixup,
           .detail = statements.has_names() ? statements_->add(statements) : kNoIndex,
           .origin = Origin::Generated});
}

void CodeBuilder::add(const Instruction& instruction) {
  items_.push_back({.instruction = instruction, .origin = Origin::Generated});
}

void CodeBuilder::wait(const Wait& wait) {
  for (const Instruction& one : Counters(*target_.processor).instructions_for(wait)) add(one);
}

void CodeBuilder::label(Symbol& label) { items_.back().label_after = &label; }

void CodeBuilder::branch(Opcode opcode, ExpressionContext& expressions, Symbol& label) {
  branches_.emplace_back(items_.size(), &label);
  add(opcode, {late(expressions.reference(label))});
}

Sequence CodeBuilder::take() {
  Sequence sequence{std::move(items_)};
  for (const auto& [from, label] : branches_) {
    const auto before = std::ranges::find(sequence.items, label, &Item::label_after);
    sequence.jumps.push_back({from, static_cast<Index>(before - sequence.items.begin() + 1)});
  }
  return sequence;
}

void CodeBuilder::copy(Register to, Register from, unsigned count) {
  if (to == from) return;
  for (unsigned done = 0; done < count;) {
    const unsigned step =
        count - done >= 2 && (to + done) % 2 == 0 && (from + done) % 2 == 0 ? 2 : 1;
    add(step == 2 ? SMovB64 : SMovB32, {regs(to + done, step), regs(from + done, step)});
    done += step;
  }
}

void CodeBuilder::settle_lane_reads() {
  // With the call and the callee's own wait, that makes five wait states.
  if (!target_.has(Feature::Gfx10)) add(SNop, {imm(2)});
}

void CodeBuilder::read_pc(Register pair, Symbol* label) {
  add(SGetpcB64, {regs(pair, 2)}).label_after = label;
  settle_scalar_writes();
  // gfx120x zero-extends the 48-bit address, which must be sign-extended.
  if (is_gfx120x()) {
    add(SSextI32I16, {regs(pair + 1), regs(pair + 1)});
    settle_scalar_writes();
  }
}

void CodeBuilder::advance(Register to, Register from, int64_t bytes) {
  if (bytes == 0) return copy(to, from);
  add(SAddI32, {regs(to), regs(from), imm(bytes * scratch_.scale)});
}

void CodeBuilder::advance_and_align(Register to, Register from, uint32_t bytes,
                                    uint32_t alignment) {
  advance(to, from, bytes + alignment - 1);
  settle_scalar_writes();
  add(SAndB32, {regs(to), regs(to), imm(-int64_t{alignment} * scratch_.scale)});
}

void CodeBuilder::lane_address(Register to, Register base, uint32_t offset) {
  const Argument result = regs(to);
  const int shift = std::countr_zero(scratch_.scale);
  if (base == reg::kNone) {
    add(reg::is_scalar(to) ? SMovB32 : VMovB32, {result, imm(offset)});
  } else if (reg::is_scalar(to)) {
    if (shift == 0) return advance(to, base, offset);
    add(SLshrB32, {result, regs(base), imm(shift)});
    if (offset != 0) add(SAddI32, {result, result, imm(offset)});
  } else if (offset != 0 && !target_.has(Feature::Gfx9)) {
    // Every vector add on gfx8 writes a carry to SGPRs, so use a multiply-add.
    add(VMovB32, {result, imm(offset << shift)});
    add(VMadU32U24, {result, result, imm(1), regs(base)});
    add(VLshrrevB32, {result, imm(shift), result});
  } else {
    if (shift == 0) add(VMovB32, {result, regs(base)});
    if (shift != 0) add(VLshrrevB32, {result, imm(shift), regs(base)});
    if (offset != 0) add(VAddU32, {result, imm(offset), result});
  }
}

void CodeBuilder::transfer_whole(Direction direction, RegisterRange data, ScratchPlace place) {
  const bool loads = direction == Direction::Load;
  const bool has_pointer = place.pointer != reg::kNone;
  const bool has_base = place.base != reg::kNone;
  const Argument values = regs(data.first, data.count);
  const Argument pointer = has_pointer ? regs(place.pointer) : kOffArgument;
  std::vector<ModifierArgument> modifiers;
  if (has_pointer && scratch_.through_buffer) modifiers.push_back({Field::Offen, 1});
  if (place.offset != 0) modifiers.push_back({Field::Offset, place.offset});
  if (scratch_.through_buffer) {
    add(loads ? BufferLoadDword : BufferStoreDword,
        {values, pointer, regs(descriptor_, abi::kScratchDescriptorSize),
         has_base ? regs(place.base) : imm(0)},
        modifiers);
    return;
  }
  add((loads ? kScratchLoads : kScratchStores)[data.count - 1],
      {loads ? values : pointer, loads ? pointer : values,
       has_base ? regs(place.base) : kOffArgument},
      modifiers);
}

void CodeBuilder::transfer(Direction direction, RegisterRange data, ScratchPlace place) {
  // Buffer scratch interleaves the lanes by dwords, so it moves one dword at a time.
  const bool is_misaligned = target_.has(Feature::AlignedVgprs) && data.first % 2 != 0;
  if (!scratch_.through_buffer && !is_misaligned) return transfer_whole(direction, data, place);
  const auto transfer_one = [&](Register number) {
    transfer_whole(direction, {number, 1},
                   {place.base, place.pointer, place.offset + kWord * (number - data.first)});
  };
  const bool loses_pointer = direction == Direction::Load && data.contains(place.pointer);
  for (Register number = data.first; data.contains(number); ++number) {
    if (!loses_pointer || number != place.pointer) transfer_one(number);
  }
  if (loses_pointer) transfer_one(place.pointer);
}

bool CodeBuilder::is_gfx120x() const {
  return target_.has(Feature::Gfx12) && !target_.has(Feature::Gfx12_5);
}

void CodeBuilder::settle_scalar_writes() {
  if (!is_gfx120x()) return;
  const Instruction wait = dependency_wait(target_, {"depctr_sa_sdst"});
  const bool is_settled = !items_.empty() && items_.back().instruction.bits == wait.bits &&
                          items_.back().label_after == nullptr;
  if (!is_settled) add(wait);
}

void CodeBuilder::settle_all_writes() {
  if (!is_gfx120x()) return;
  add(dependency_wait(target_, {"depctr_sa_sdst", "depctr_va_sdst", "depctr_va_vcc"}));
}

}  // namespace wavesmith::lower
