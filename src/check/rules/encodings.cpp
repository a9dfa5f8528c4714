#include "check/rules/encodings.h"

#include "codec/decoder.h"
#include "codec/rules.h"
#include "support/format.h"

namespace wavesmith::check {
namespace {

using analysis::Block;
using analysis::DecodedInstruction;
using analysis::Function;
using analysis::Index;
using analysis::kNoIndex;

constexpr std::string_view kIllegalEncoding = "illegal-encoding";
constexpr std::string_view kIllegalOperands = "illegal-operands";
constexpr uint32_t kWord = 4;

/// Indexed by block. Code that only a computed jump could reach is left out, as it may be data.
std::vector<bool> reached_from_entry(const Function& function) {
  std::vector<bool> reached(function.blocks.size());
  std::vector<Index> open;
  for (const Index block : function.order) {
    const bool is_first = block == 0 && function.steps[0].offset == 0;
    if (is_first || function.blocks[block].is_entry) open.push_back(block);
  }
  while (!open.empty()) {
    const Index block = open.back();
    open.pop_back();
    if (block == kNoIndex || reached[block]) continue;
    reached[block] = true;
    for (const Index next : function.blocks[block].successors()) open.push_back(next);
  }
  return reached;
}

/// Checks the word at `offset`, which control reaches from `from`. The processor may have
/// undocumented instructions, so the finding is not certain.
void check_arrival(const Function& function, Index from, uint64_t offset, Findings& findings) {
  const ByteView bytes = function.code.bytes;
  Instruction instruction;
  if (offset + kWord > bytes.size() || decode(function.target, bytes.subspan(offset), instruction))
    return;
  std::string what =
      strformat("is not a known instruction of {}", function.target.processor->name());
  if (instruction.form != nullptr) {
    what =
        strformat("is {} {}", instruction.form->name().view(),
                  offset + instruction.size > bytes.size() ? "cut short by the end of the code"
                                                           : "with an operand that it cannot take");
  }
  findings.push_back(
      {.rule = kIllegalEncoding,
       .basis = Basis::Possible,
       .victim = from,
       .message = strformat("{} the word {:#010x}, which {}",
                            from == kNoIndex ? "the code starts with" : "execution continues at",
                            load<uint32_t>(&bytes[offset]), what)});
}

void check_exits(const Function& function, const Block& block, Findings& findings) {
  const Index index = block.end - 1;
  const DecodedInstruction& last = function.steps[index];
  if (block.next == kNoIndex && !last.shape().is(Trait::Jumps, Trait::EndsProgram)) {
    check_arrival(function, index, last.end_offset(), findings);
  }
}

/// The message for a scalar register that can be encoded but not used here; null if there is none.
const char* refused_register(const Processor& processor, const Instruction& instruction) {
  using enum OperandFlag;
  for (const Operand& operand : instruction.shape().positional()) {
    if (!operand.is(NoM0, NoExec, NoNull, OnlyM0) || operand.kind != OperandKind::Register)
      continue;
    const unsigned code = instruction.register_code(operand);
    if (!code::is_scalar(code)) continue;
    const bool is_m0 = code == code::m0(processor);
    if (operand.is(OnlyM0) && !is_m0) return "its only scalar operand can be m0";
    if (operand.is(NoM0) && is_m0) return "m0 is not allowed in this operand";
    if (operand.is(NoExec) && code >= code::kExec) return "exec is not allowed in this operand";
    if (operand.is(NoNull) && code == code::null(processor))
      return "null is not allowed in this operand";
  }
  return nullptr;
}

/// An upper bound, which lets most instructions skip the constant bus test.
unsigned most_scalar_sources(const Function& function, const DecodedInstruction& step) {
  if (step.instruction.second != nullptr) return UINT8_MAX;
  unsigned count = step.shape().positional_count;
  for (const analysis::Access& access : function.accesses(step)) {
    if (!access.implicit && analysis::reg::is_vector(access.first) && count > 0) --count;
  }
  return count;
}

void check_step(const Function& function, Index index, Findings& findings) {
  const DecodedInstruction& step = function.steps[index];
  const char* fault = refused_register(*function.target.processor, step.instruction);
  if (fault == nullptr) {
    fault =
        check_rules(function.target, step.instruction, most_scalar_sources(function, step)).message;
  }
  if (fault != nullptr) {
    findings.push_back({.rule = kIllegalOperands,
                        .victim = index,
                        .message = strformat("{} is illegal: {}", step.name(), fault)});
  }
  if (step.target != kNoIndex || !step.shape().is(Trait::Salu)) return;
  if (const auto destination = analysis::branch_destination(function, step)) {
    check_arrival(function, index, *destination - function.code.address, findings);
  }
}

}  // namespace

void check_encodings(const CheckedFunction& subject, Findings& findings) {
  const Function& function = subject.function;
  check_arrival(function, kNoIndex, 0, findings);
  const std::vector<bool> reached = reached_from_entry(function);
  for (Index index = 0; index < function.blocks.size(); ++index) {
    if (!reached[index]) continue;
    const Block& block = function.blocks[index];
    for (Index step = block.first; step < block.end; ++step) check_step(function, step, findings);
    check_exits(function, block, findings);
  }
}

std::vector<std::string_view> encoding_rules() { return {kIllegalEncoding, kIllegalOperands}; }

}  // namespace wavesmith::check
