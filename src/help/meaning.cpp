#include "help/meaning.h"

#include <algorithm>
#include <vector>

#include "generated/opcodes.h"
#include "help/page.h"
#include "isa/operation.h"
#include "support/format.h"

namespace wavesmith::help {
namespace {

#include "generated/spellings.inc"

std::string_view place_of(Space space) {
  switch (space) {
    case Space::Global: return "global memory";
    case Space::Flat: return "global memory, LDS or scratch, as the address decides";
    case Space::Scratch: return "scratch";
    case Space::Buffer: return "a buffer";
    case Space::Lds: return "LDS";
    case Space::None: break;
  }
  return "memory";
}

std::string_view words_for(AtomicKind kind) {
  using enum AtomicKind;
  switch (kind) {
    case Swap: return "replaces the value by the data";
    case CompareSwap: return "replaces the value if it equals the one to compare";
    case Add: return "adds the data";
    case Subtract: return "subtracts the data";
    case SubtractReversed: return "subtracts the value from the data";
    case SubtractIfEnough: return "subtracts the data, unless the value is smaller";
    case SubtractClamped: return "subtracts the data, and stops at zero";
    case SubtractOrAdd: return "subtracts the first operand if it can, or else adds the second";
    case Minimum: return "keeps the minimum of the value and the data";
    case Maximum: return "keeps the maximum of the value and the data";
    case And: return "ANDs the data in";
    case Or: return "ORs the data in";
    case Xor: return "XORs the data in";
    case MaskOr: return "clears the bits of the first operand, and sets those of the second";
    case Increment: return "adds 1, and wraps to zero past the data";
    case Decrement: return "subtracts 1, and wraps from zero to the data";
    case SwapFlagged: return "writes each dword of the data whose top bit is set";
    case Arrive: break;
  }
  return "counts an arrival at a barrier";
}

std::string_view words_for(Condition condition) {
  using enum Condition;
  switch (condition) {
    case SccClear: return " if scc is 0";
    case SccSet: return " if scc is 1";
    case VccZero: return " if vcc is zero";
    case VccNotZero: return " if vcc is not zero";
    case ExecZero: return " if no lane is active";
    case ExecNotZero: return " if any lane is active";
    case Debugging: return " if a debugger has set its flag";
    case Always: break;
  }
  return "";
}

std::string_view words_for(ControlKind kind) {
  using enum ControlKind;
  switch (kind) {
    case EndProgram: return "Ends the wave";
    case Trap: return "Enters the trap handler";
    case Illegal: return "Raises an illegal-instruction exception";
    case Sleep: return "Lets the wave sleep";
    case GetPc: return "Gives the address of the next instruction";
    case Jump: return "Jumps to the address in a pair of SGPRs; a destination gets the way back";
    case JumpRelative: return "Jumps by a distance in bytes";
    case GetRegister: return "Reads a field of a hardware register";
    case SetRegister: return "Writes a field of a hardware register";
    case SetRounding: return "Sets the rounding mode";
    case SetDenormals: return "Sets whether denormals are flushed";
    case SetVgprBanks: return "Chooses the bank of 256 VGPRs for each operand from here on";
    case SetVectorSkip: return "Turns the skipping of vector instructions on or off";
    case IndexOn: return "Starts adding an index in m0 to VGPR numbers";
    case IndexOff: return "Stops adding an index to VGPR numbers";
    case SetIndex: return "Sets the index that is added to VGPR numbers";
    case SetIndexMode: return "Chooses the operands that are indexed";
    case ReadClock: return "Reads a clock";
    case ReadWaveId: return "Reads the wave's number in its workgroup";
    case SendMessage: return "Sends a message to other hardware or to the host";
    case Barrier: return "Waits until every wave of the workgroup has come to a barrier";
    case BarrierSignal: return "Tells a barrier that this wave has arrived";
    case BarrierWait: return "Waits until every member has signalled a barrier";
    case BarrierInit: return "Sets how many waves a named barrier has";
    case BarrierJoin: return "Joins a named barrier";
    case BarrierLeave: return "Leaves the named barrier";
    case BarrierState: return "Reads the state of a barrier";
    case Fork: return "Runs both sides of a branch in turn, with a stack in SGPRs";
    case Join: return "Ends one side of a fork";
    case HalfWaveBegin: return "Starts code that runs once for each half of a wave64";
    case HalfWaveEnd: break;
  }
  return "Ends code that runs once for each half of a wave64";
}

std::string_view words_for(LaneMove move) {
  using enum LaneMove;
  switch (move) {
    case ReadLane: return "Copies one lane of a VGPR to an SGPR, whether or not it is active";
    case ReadFirstLane: return "Copies the first active lane of a VGPR to an SGPR";
    case WriteLane: return "Writes a scalar to one lane of a VGPR, whether or not it is active";
    case SwapRegisters: return "Swaps two registers";
    case PickPair: return "Picks one register from each of two pairs, by op_sel";
    case WithinRow: return "Each lane reads a lane of its own row of 16";
    case AcrossRows: return "Each lane reads a lane of the neighbouring row of 16";
    case OtherHalf: return "Each lane reads the lane 32 away";
    case SwapRows: return "Swaps the odd rows of 16 lanes of vdst with the even rows of src0";
    case SwapHalves: return "Swaps the high 32 lanes of vdst with the low 32 of src0";
    case Swizzle: return "Moves data between lanes, by the pattern in the offset";
    case Scatter: return "Each lane writes to the lane whose number is its address over 4";
    case Gather: return "Each lane reads from the lane whose number is its address over 4";
    case Broadcast: return "Copies one lane to all of its group";
    case ShiftUp: return "Shifts data to higher lanes, within groups";
    case ShiftDown: return "Shifts data to lower lanes, within groups";
    case Butterfly: return "Each lane reads the lane whose number differs in the given bits";
    case LookUp: break;
  }
  return "Each lane picks sixteen entries from a table in its own registers";
}

std::string_view words_for(WaitKind kind) {
  if (kind == WaitKind::UntilIdle) return "Waits until all of the wave's work has finished";
  if (kind == WaitKind::Count) return "Waits until its counter is down to the given count";
  return "Waits until each of its counters is down to the given count";
}

/// These rows all say "no_effect", since they change no register and no memory.
constexpr std::pair<Opcode, std::string_view> kHints[] = {
    {Opcode::SNop, "Does nothing for simm16 + 1 wait states"},
    {Opcode::VNop, "Does nothing, in the vector ALU"},
    {Opcode::SSetprio, "Sets the wave's priority, from 0 (the lowest) to 3"},
    {Opcode::SClause, "Keeps other waves from coming between the next simm16 + 1 instructions"},
    {Opcode::SDelayAlu, "Tells the scheduler which earlier ALU results the next instructions need"},
    {Opcode::SWakeup, "Wakes the sleeping waves of the workgroup"},
    {Opcode::SIcacheInv, "Invalidates the instruction cache"},
    {Opcode::SDcacheInv, "Invalidates the scalar data cache"},
    {Opcode::SDcacheWb, "Writes the scalar data cache back"},
};

std::string_view hint_for(Opcode opcode, const Operation& operation) {
  for (const auto& [row, words] : kHints) {
    if (row == opcode) return words;
  }
  if (operation.is(Qualifier::WritesBack)) {
    return operation.is(Qualifier::Invalidates) ? "Writes caches back, and invalidates them"
                                                : "Writes caches back";
  }
  if (operation.is(Qualifier::Invalidates)) return "Invalidates caches";
  return "Changes only timing, caches or what a profiler sees";
}

std::string_view words_for(Omission omission) {
  switch (omission) {
    case Omission::Images: return "Accesses an image through its descriptor";
    case Omission::RayTracing: return "Takes a step of a ray query";
    case Omission::Graphics: return "Exchanges data with the graphics pipeline";
    case Omission::GlobalDataShare: return "Uses the global data share";
    case Omission::TrapHandling: return "Serves trap handlers and debuggers";
    case Omission::DynamicRegisters: return "Changes how many VGPRs the wave has";
    case Omission::Undocumented: break;
  }
  return "Has no full public description";
}

constexpr std::pair<Qualifier, std::string_view> kQualifiers[] = {
    {Qualifier::Saturates, "With clamp, the result saturates."},

    {Qualifier::MixedPrecision, "A source is f32, unless op_sel_hi makes it 16-bit."},
    {Qualifier::TowardZero, "It rounds toward zero in any mode."},
    {Qualifier::RelativeSource, "m0 is added to the number of the source register."},
    {Qualifier::RelativeDestination, "m0 is added to the number of the destination register."},
    {Qualifier::LowHalf, "The data is in the low half of its register."},
    {Qualifier::HighHalf, "The data is in the high half of its register."},
    {Qualifier::TwoAddresses, "It has two addresses: offset0 and offset1 count elements."},
    {Qualifier::Stride64, "Each offset is multiplied by 64."},
    {Qualifier::ByLaneNumber, "Each lane's address is a base plus four times its number."},
    {Qualifier::CompareFirst, "The value to compare comes before the value to store."},
    {Qualifier::FromLds, "The data is in LDS too."},
    {Qualifier::CountsLanes, "The data is the number of active lanes."},
    {Qualifier::Formatted, "A buffer format converts the elements."},
    {Qualifier::Transposed, "Lanes exchange elements, to transpose a matrix."},
    {Qualifier::MaskedByM0, "m0 has a bit for each register to move."},
    {Qualifier::Tiled, "A descriptor in SGPRs says which tile of a tensor to move."},
    {Qualifier::InactiveLanesToo, "It reads inactive lanes too."},
    {Qualifier::Sparse, "A holds two of each four elements along k, and src2 says which."},
    {Qualifier::Scaled, "Scale operands multiply the values."},
    {Qualifier::Stochastic, "Random bits in a source decide the rounding."},
};

bool is_source(const Operand& operand) {
  return !operand.is(OperandFlag::Out) && operand.size_rule != SizeRule::LaneMask;
}

const Operand* result_of(const Shape& shape) {
  for (const Operand& operand : shape.positional()) {
    if (operand.is(OperandFlag::Out) && operand.size_rule != SizeRule::LaneMask) return &operand;
  }
  return nullptr;
}

/// The row's expression without its types and qualifiers, which are put in words elsewhere.
std::string formula_of(const Form& form) {
  std::string_view text = row_text(form.opcode);
  if (text.starts_with("as(")) text.remove_prefix(text.find(' ') + 1);
  for (size_t comma = text.rfind(", ");
       comma != text.npos && text.find_first_of("=)", comma) == text.npos;
       comma = text.rfind(", ")) {
    text = text.substr(0, comma);
  }
  const Shape& shape = form.shape();
  const Operation& operation = operation_of(form.opcode);
  if (operation.is(Qualifier::SavesExec, Qualifier::SetsExec)) {
    return strformat("{} exec = {}, scc = exec != 0",
                     operation.is(Qualifier::SavesExec) ? "d = exec," : "d =",
                     text.substr(0, text.find(", scc")));
  }
  if (result_of(shape) != nullptr) return strformat("d = {}", text);
  return strformat("{} = {}", shape.is(Trait::Salu) ? "scc" : "mask[lane]", text);
}

std::string legend_of(const Form& form) {
  const Shape& shape = form.shape();
  const Operation& operation = operation_of(form.opcode);
  std::vector<std::string> names;
  if (const Operand* result = result_of(shape)) {
    names.push_back(strformat("d is {}", field_name(result->field)));
  } else if (!shape.is(Trait::Salu)) {
    const bool has_operand = shape.find(Field::Sdst) != nullptr;
    names.push_back(strformat("the mask goes to {}", !shape.writes(ImplicitRegister::Exec) ? "sdst"
                                                     : has_operand ? "sdst and exec"
                                                                   : "exec"));
  }
  char letter = 'a';
  for (const Operand& operand : shape.positional()) {
    if (is_source(operand)) {
      names.push_back(strformat("{} is {}", letter++, field_name(operand.field)));
    }
  }
  if (operation.is(Qualifier::ReadsOld)) names.emplace_back("old is the destination before");
  const bool is_packed = operation.result.count == 2 && operation.sources[0].count == 2;
  return strformat("{}{}: {}.", shape.is(Trait::Salu) ? "Once for the wave" : "In each active lane",
                   is_packed ? ", on each half" : "", join(names));
}

/// Plain bits count as unsigned in the tables, but a wide access is better known by its size.
std::string data_of(const Operation& operation) {
  const DataType type = operation.result;
  if (type.element == Element::U32 || type.element == Element::U64) {
    return counted(type.dwords(), "dword");
  }
  return type ? type_name(type) : "data";
}

std::string product_of(const Operation& operation) {
  const auto& [m, n, k, blocks] = operation.matrix;
  return strformat("D = A * B + {}, with {}x{} times {}x{}{}",
                   operation.is(Qualifier::Sparse) ? 'D' : 'C', m, k, k, n,
                   blocks > 1 ? strformat(", in {} blocks", blocks) : "");
}

}  // namespace

std::string_view row_text(Opcode opcode) {
  return &kRowTexts[kRowTextStarts[static_cast<size_t>(opcode)]];
}

std::string_view field_name(Field field) { return kFieldNames[static_cast<size_t>(field)]; }

std::string type_name(DataType type) {
  // In the order of Element.
  static constexpr std::string_view kNames[] = {"",    "i4",  "u4",  "i8",   "u8",   "i16", "u16",
                                                "i32", "u32", "i64", "u64",  "fp4",  "fp6", "bf6",
                                                "fp8", "bf8", "f16", "bf16", "xf32", "f32", "f64"};
  static_assert(std::size(kNames) == static_cast<size_t>(Element::F64) + 1);
  const std::string name(kNames[static_cast<size_t>(type.element)]);
  return type && type.count > 1 ? strformat("{}x{}", name, type.count) : name;
}

std::string summary_of(const Form& form) {
  const Operation& operation = operation_of(form.opcode);
  const std::string data = data_of(operation);
  const std::string_view place = place_of(operation.space);
  switch (operation.action) {
    case Action::Compute: return formula_of(form);
    case Action::LeftOut: return std::string(words_for(operation.omission));
    case Action::NoEffect: return std::string(hint_for(form.opcode, operation));
    case Action::Wait: return std::string(words_for(operation.wait));
    case Action::Load: return strformat("Loads {} from {}", data, place);
    case Action::Store: return strformat("Stores {} to {}", data, place);
    case Action::LoadToLds: return strformat("Copies {} to LDS from {}", data, place);
    case Action::StoreFromLds: return strformat("Copies {} from LDS to {}", data, place);
    case Action::Atomic:
      return strformat("Atomically {}, as {} in {}", words_for(operation.atomic),
                       type_name(operation.result), place);
    case Action::Branch:
      return strformat("{} a label{}", form.shape().is(Trait::Calls) ? "Calls" : "Branches to",
                       words_for(operation.condition));
    case Action::Control: return std::string(words_for(operation.control));
    case Action::MoveLanes: return std::string(words_for(operation.lane_move));
    case Action::Convert:
      return strformat("Converts {} to {}", type_name(operation.sources[0]),
                       type_name(operation.result));
    case Action::Dot:
      return strformat("Adds the dot product of {} and {} to an {}",
                       type_name(operation.sources[0]), type_name(operation.sources[1]),
                       type_name(operation.result));
    case Action::Matrix: break;
  }
  return product_of(operation);
}

std::string explanation_of(const Form& form) {
  const Operation& operation = operation_of(form.opcode);
  std::vector<std::string> sentences;
  if (operation.action == Action::Compute) sentences.push_back(legend_of(form));
  for (const auto& [qualifier, sentence] : kQualifiers) {
    if (operation.is(qualifier)) sentences.emplace_back(sentence);
  }
  if (operation.action == Action::Atomic && result_of(form.shape()) != nullptr) {
    sentences.emplace_back("It returns the old value.");
  }
  if (operation.action == Action::LeftOut) {
    sentences.push_back(strformat("'wavesmith run' refuses it: {}.", explain(operation.omission)));
  }
  return join(sentences, " ");
}

std::string operand_type(const Form& form, const Operand& operand) {
  const Operation& operation = operation_of(form.opcode);
  if (operand.size_rule == SizeRule::LaneMask) return "lane mask";
  const bool states_types = operation.action == Action::Compute ||
                            operation.action == Action::Convert ||
                            operation.action == Action::Dot || operation.action == Action::Matrix;
  if (!states_types) return "";
  if (operand.is(OperandFlag::Out)) return type_name(operation.result);
  if (operation.is(Qualifier::Sparse) && operand.field == Field::Src2) return "indices";
  const auto index =
      static_cast<size_t>(std::count_if(form.shape().positional().data(), &operand, is_source));
  return index < operation.sources.size() ? type_name(operation.sources[index]) : "";
}

}  // namespace wavesmith::help
