#include "help/operands.h"

#include <algorithm>

#include "codec/encoder.h"
#include "codec/operand_size.h"
#include "help/meaning.h"
#include "help/page.h"
#include "isa/counter_bits.h"
#include "support/format.h"

namespace wavesmith::help {
namespace {

using Flag = OperandFlag;

constexpr std::pair<Field, std::string_view> kMeanings[] = {
    {Field::Offset, "Bytes added to the address"},
    {Field::Offset0, "Elements added to the first address"},
    {Field::Offset1, "Elements added to the second address"},
    {Field::Gds, "Uses the global data share in place of LDS"},
    {Field::Lds, "The data goes to or comes from LDS, at m0"},
    {Field::Offen, "vaddr holds an offset in bytes"},
    {Field::Idxen, "vaddr holds an index of records"},
    {Field::Addr64, "vaddr holds a 64-bit address"},
    {Field::Tfe, "One more register gets the status of the fetch"},
    {Field::Lwe, "Reports a fetch beyond the lowest level of detail"},
    {Field::Format, "The format of the buffer's elements"},
    {Field::Glc, "Globally coherent; an atomic returns the old value"},
    {Field::Slc, "System-level coherent: streams through the L2 cache"},
    {Field::Dlc, "Device-level coherent"},
    {Field::Scc, "Coherent with the whole system"},
    {Field::Sc0, "The low bit of the scope; an atomic returns the old value"},
    {Field::Sc1, "The high bit of the scope"},
    {Field::Nt, "Non-temporal: the data will not be used again soon"},
    {Field::Nv, "Non-volatile: the data does not change during the dispatch"},
    {Field::ScaleOffset, "Multiplies the offset register by the size of the data"},
    {Field::Th, "How long caches should keep the data"},
    {Field::Scope, "How far the access is coherent"},
    {Field::Dmask, "The channels to access"},
    {Field::Dim, "The image's dimensions"},
    {Field::Unorm, "Coordinates are in texels"},
    {Field::Da, "The image is an array"},
    {Field::R128, "The descriptor has 128 bits"},
    {Field::A16, "The coordinates have 16 bits"},
    {Field::D16, "The data has 16 bits"},
    {Field::Done, "The last export of its kind"},
    {Field::Compr, "Each register holds two 16-bit values"},
    {Field::Vm, "exec says which pixels are valid"},
    {Field::RowEn, "m0 chooses the row"},
    {Field::High, "Takes the high half of the attribute"},
    {Field::Clamp, "Limits a float result to 0.0 through 1.0, and saturates an integer one"},
    {Field::Omod, "Scales the result"},
    {Field::OpSel, "For each source and then the result, 1 takes the high half"},
    {Field::OpSelHi, "For each source, 1 takes its high half for the result's high half"},
    {Field::NegLo, "Negates each source's low half; for integer factors, 1 means signed"},
    {Field::NegHi, "Negates each source's high half"},
    {Field::ByteSel, "The byte to read or write"},
    {Field::ScaleSel, "Which scale of the scale operand to use"},
    {Field::Bitop3, "The truth table, with a as 0xf0, b as 0xcc and c as 0xaa"},
    {Field::DstSel, "The part of the destination to write"},
    {Field::DstUnused, "What the rest of the destination gets"},
    {Field::Src0Sel, "The part of src0 to read"},
    {Field::Src1Sel, "The part of src1 to read"},
    {Field::DppCtrl, "The lane from which each lane reads src0"},
    {Field::Dpp8, "In each group of 8, the lane from which each lane reads src0"},
    {Field::RowMask, "The rows of 16 lanes that are written"},
    {Field::BankMask, "In each row, the groups of 4 lanes that are written"},
    {Field::BoundCtrl, "A lane with no source lane reads 0, instead of being left unwritten"},
    {Field::Fi, "Reads inactive lanes too"},
    {Field::Cbsz, "Sets of 2^N blocks share one A; in an f8f6f4 instruction, the format of A"},
    {Field::Abid, "The block whose A is shared, or the set of sparse indices"},
    {Field::Blgp, "Which lanes supply B; in an f8f6f4 instruction, the format of B"},
    {Field::Neg, "Negates A, B and C"},
    {Field::IndexKey, "The set of sparse indices"},
    {Field::MatrixAFmt, "The format of A"},
    {Field::MatrixBFmt, "The format of B"},
    {Field::MatrixAScale, "The lanes that hold the scales of A"},
    {Field::MatrixBScale, "The lanes that hold the scales of B"},
    {Field::MatrixAScaleFmt, "The format of the scales of A"},
    {Field::MatrixBScaleFmt, "The format of the scales of B"},
    {Field::MatrixAReuse, "A is the same as in the last matrix instruction"},
    {Field::MatrixBReuse, "B is the same as in the last matrix instruction"},
    {Field::WaitExp, "First waits until expcnt is down to this"},
    {Field::WaitVdst, "First waits until so few vector instructions are unfinished"},
    {Field::WaitVaVdst, "First waits until so few vector instructions are unfinished"},
    {Field::WaitVmVsrc, "With 0, first waits until memory instructions have read their sources"},
};

std::vector<NameGroup> groups_of(const Operand& operand) {
  using enum NameGroup;
  switch (operand.kind) {
    case OperandKind::Hwreg: return {HardwareRegister};
    case OperandKind::Message: return {MessageType, GeometryOperation, SystemOperation};
    case OperandKind::WaitCounts: return {WaitCounter};
    case OperandKind::DependencyCounts: return {DependencyCounter};
    case OperandKind::AluDelay: return {DelayPart, DelayCause, DelaySkip};
    case OperandKind::GprIndex: return {IndexedOperand};
    case OperandKind::Version: return {MicrocodeVersion, MicrocodeFlag};
    case OperandKind::ExportTarget: return {ExportDestination};
    case OperandKind::DppControl: return {DppPattern};
    case OperandKind::Swizzle: return {SwizzleMode};
    case OperandKind::Choice:
    case OperandKind::CacheHint: return {operand.names};
    default: return {};
  }
}

std::string choices_of(const Processor& processor, const Operand& operand) {
  const std::vector<std::string_view> names = names_taken(processor, operand);
  return join(std::vector<std::string>(names.begin(), names.end()));
}

std::string counters_of(const Processor& processor, const Operand& operand) {
  std::vector<std::string> counters;
  for (const NamedValue& counter : named_values(groups_of(operand)[0])) {
    if (!counter.is_on(processor)) continue;
    counters.push_back(strformat("{}(0..{})", counter.text.view(), CounterBits(counter).max()));
  }
  return join(counters, " ");
}

std::string range_text(const Shape& shape, const Operand& operand) {
  const auto [least, greatest] = range_of(shape, operand);
  return strformat("{} to {}", least, greatest);
}

std::string registers_taken(const Target& target, const Operand& operand) {
  if (operand.bits.stored == 0) return target.wave32 ? "vcc_lo" : "vcc";
  std::vector<std::string> parts;
  const auto add = [&](Flag flag, const char* words) {
    if (operand.is(flag)) parts.emplace_back(words);
  };
  add(Flag::V, operand.is(Flag::Low128) ? "VGPR below v128" : "VGPR");
  add(Flag::A, "AGPR");
  add(Flag::S, operand.is(Flag::OnlyM0) ? "m0" : "SGPR");
  add(Flag::Inline, "inline constant");
  add(Flag::Literal, "literal");
  add(Flag::OrNull, "null");
  add(Flag::OrOff, "off");
  add(Flag::Half, "as .l or .h");
  add(Flag::Neg, "-x");
  add(Flag::Abs, "|x|");
  add(Flag::Sext, "sext(x)");
  return join(parts);
}

std::string values_taken(const Target& target, const Shape& shape, const Operand& operand) {
  switch (operand.kind) {
    case OperandKind::Register: return registers_taken(target, operand);
    case OperandKind::Off: return "off";
    case OperandKind::Constant: return "literal";
    case OperandKind::Branch: return "label";
    case OperandKind::Hwreg: return "hwreg(NAME[, FIRST_BIT, BITS])";
    case OperandKind::Message: return "sendmsg(NAME[, OPERATION[, STREAM]])";
    case OperandKind::AluDelay: return "instid0(CAUSE) | instskip(DISTANCE) | instid1(CAUSE)";
    case OperandKind::GprIndex: return "gpr_idx(SRC0, SRC1, SRC2, DST), or some of them";
    case OperandKind::Attribute: return "attrN.x, .y, .z or .w";
    case OperandKind::ImageAddress: return "VGPRs, as a range or a list";
    case OperandKind::WaitCounts:
    case OperandKind::DependencyCounts: return counters_of(*target.processor, operand);
    case OperandKind::Choice:
    case OperandKind::Version:
    case OperandKind::ExportTarget: return choices_of(*target.processor, operand);
    default: return range_text(shape, operand);
  }
}

std::string syntax_of(const Operand& modifier) {
  std::string name(field_name(modifier.field));
  switch (modifier.kind) {
    case OperandKind::Switch: return name;
    case OperandKind::OutputScale: return "mul:2, mul:4, div:2";
    case OperandKind::DppControl: return "PATTERN";
    case OperandKind::LaneList: return name + ":[8 lanes]";
    case OperandKind::BitList:
      return strformat("{}:[{}]", name,
                       join(std::vector<std::string>(modifier.bits.width, "B"), ","));
    case OperandKind::Choice:
    case OperandKind::CacheHint: return name + ":NAME";
    case OperandKind::BufferFormat: return name + ":[NAME]";
    case OperandKind::Swizzle: return name + ":swizzle(...)";
    default: return name + ":N";
  }
}

}  // namespace

Instruction sample_of(const Form& form) {
  const Shape& shape = form.shape();
  const Encoding& encoding = shape.encoding();
  Instruction sample{.form = &form, .size = shape.size};
  std::ranges::copy(encoding.blank, sample.bits.words.begin());
  encoding.opcode.set(sample.bits, form.number);
  for (const Operand& operand : shape.positional()) {
    if (operand.kind != OperandKind::Register) continue;
    const unsigned first = operand.is(Flag::V)   ? code::kVgpr
                           : operand.is(Flag::A) ? code::kAgpr
                                                 : 0;
    if (operand.bits.holds(first)) operand.bits.set(sample.bits, first);
  }
  return sample;
}

OperandHelp describe_operand(const Target& target, const Form& form, const Operand& operand) {
  OperandHelp help{.name = field_name(operand.field),
                   .type = operand_type(form, operand),
                   .takes = values_taken(target, form.shape(), operand)};
  if (operand.kind != OperandKind::Register) return help;
  help.access = !operand.is(Flag::Out) ? "read" : operand.is(Flag::In) ? "read, write" : "write";
  if (operand.size_rule != SizeRule::BufferAddress && operand.size_rule != SizeRule::ImageData) {
    help.registers = operand_dwords(target, sample_of(form), operand);
  }
  return help;
}

ModifierHelp describe_modifier(const Target& target, const Shape& shape, const Operand& modifier) {
  ModifierHelp help{field_name(modifier.field), syntax_of(modifier),
                    std::string(modifier_meaning(modifier.field))};
  if (modifier.kind == OperandKind::Swizzle) help.meaning = "The pattern of lanes";
  if (!groups_of(modifier).empty()) {
    help.meaning += ": " + choices_of(*target.processor, modifier);
  } else if (modifier.kind == OperandKind::Boolean || modifier.kind == OperandKind::BoundControl) {
    help.syntax.back() = '1';
  } else if (help.syntax.ends_with(":N")) {
    help.meaning += strformat(" ({})", range_text(shape, modifier));
  }
  return help;
}

std::string_view modifier_meaning(Field field) {
  const auto* row = std::ranges::find(kMeanings, field, &std::pair<Field, std::string_view>::first);
  return row == std::end(kMeanings) ? "" : row->second;
}

std::vector<std::string_view> names_taken(const Processor& processor, const Operand& operand) {
  std::vector<std::string_view> names;
  for (const NameGroup group : groups_of(operand)) {
    for (const NamedValue& value : named_values(group)) {
      const std::string_view name = value.text.view();
      if (value.is_on(processor) && std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

}  // namespace wavesmith::help
