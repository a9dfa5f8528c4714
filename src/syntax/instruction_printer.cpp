#include "syntax/instruction_printer.h"

#include <cmath>

#include "codec/constants.h"
#include "codec/image.h"
#include "codec/operand_size.h"
#include "codec/registers.h"
#include "generated/opcodes.h"
#include "syntax/candidates.h"
#include "syntax/symbolic/symbolic.h"

namespace wavesmith {
namespace {

using Flag = OperandFlag;

constexpr size_t kLongestTuple = 32;

/// The numbers that registers have, ready to copy.
constexpr auto kRegisterNumbers = [] {
  std::array<PaddedText<4>, code::kVectorCount + kLongestTuple> numbers;
  for (size_t number = 0; number < numbers.size(); ++number) {
    for (size_t place = 100; place > 0; place /= 10) {
      const char digit = static_cast<char>('0' + number / place % 10);
      if (number >= place || place == 1) numbers[number].append({&digit, 1});
    }
  }
  return numbers;
}();

/// The text of each code that is the same on every processor; empty for the others.
constexpr auto kSingleRegisters = [] {
  std::array<PaddedText<8>, code::kVgpr + code::kVectorCount> texts;
  const auto spell = [&](size_t its_code, std::string_view prefix, size_t number) {
    texts[its_code].append(prefix);
    texts[its_code].append(kRegisterNumbers[number].view());
  };
  for (size_t number = 0; number < code::kCommonSgprs; ++number) spell(number, "s", number);
  for (size_t number = 0; number < code::kVectorCount; ++number)
    spell(code::kVgpr + number, "v", number);
  for (unsigned each = code::kZero; each <= code::kMinusSixteen; ++each) {
    const int value = inline_integer_value(each);
    spell(each, value < 0 ? "-" : "", value < 0 ? -value : value);
  }
  return texts;
}();

constexpr auto kSuffixes = [] {
  std::array<PaddedText<16>, static_cast<size_t>(Suffix::E64Dpp) + 1> texts;
  for (size_t i = 0; i < texts.size(); ++i) texts[i] = suffix_text(static_cast<Suffix>(i));
  return texts;
}();

void print_range(unsigned first, unsigned count, TextWriter& writer) {
  if (count == 1) return writer.put(kRegisterNumbers[first]);
  TextWriter out = writer;
  out.put('[');
  out.put(kRegisterNumbers[first]);
  out.put(':');
  out.put(kRegisterNumbers[first + count - 1]);
  out.put(']');
  writer = out;
}

bool has(const Instruction& instruction, const Operand& operand, Flag flag, unsigned bit) {
  return operand.is(flag) && instruction.bits.test(bit);
}

class Printer {
 public:
  Printer(const Target& target, const Instruction& instruction, TextWriter& out,
          std::string_view symbolic, Spelling spelling, VgprBanks banks = {})
      : target_(target),
        instruction_(instruction),
        out_(out),
        symbolic_(symbolic),
        words_{*target.processor, spelling, out},
        banks_(banks) {}

  void print(OperandTexts* operands) {
    print(*instruction_.form, operands);
    if (instruction_.second == nullptr) return;
    out_.put(" :: ");
    print(*instruction_.second, nullptr);
  }

 private:
  void print(const Form& form, OperandTexts* operands) {
    const Shape& shape = form.shape();
    shape_ = &shape;
    TextWriter out = out_;  // A local copy stays in a register while characters are stored.
    out.put(form.name());
    if (!shape.is(Trait::Bare)) out.put(kSuffixes[static_cast<size_t>(shape.suffix)]);
    bool after_operand = false;
    for (const Operand& operand : shape.positional()) {
      if (operand.is(Flag::Quiet) && value_of(operand) == 0) continue;
      if (after_operand) out.put(',');
      out.put(' ');
      const char* start = out.end();
      if (const PaddedText<8>* text = ready_text(operand)) [[likely]] {
        out.put(*text);
      } else {
        out_ = out;
        print_operand(operand);
        out = out_;
      }
      if (operands != nullptr)
        (*operands)[&operand - shape.positional().data()] = {start, out.end()};
      after_operand = operand.kind != OperandKind::ExportTarget;
    }
    out_ = out;
    for (const Operand& modifier : shape.modifiers()) {
      const uint32_t value = value_of(modifier);
      if (value != modifier.preset || modifier.is(Flag::Always)) print_modifier(modifier, value);
    }
  }

  uint32_t value_of(const Operand& operand) const { return operand.bits.get(instruction_.bits); }

  /// A single VGPR or SGPR is the commonest of operands, and which of them is hard to predict.
  const PaddedText<8>* ready_text(const Operand& operand) const {
    const bool is_single = operand.kind == OperandKind::Register && operand.dwords == 1 &&
                           operand.size_rule == SizeRule::Fixed &&
                           !operand.is(Flag::Half, Flag::OrOff);
    if (!is_single || banks_.bits != 0 || has_signs(instruction_, operand)) return nullptr;
    const unsigned code = instruction_.register_code(operand);
    if (code >= kSingleRegisters.size() || kSingleRegisters[code].size == 0) return nullptr;
    return &kSingleRegisters[code];
  }

  void print_operand(const Operand& operand) {
    if (operand.kind != OperandKind::Register) return print_value(operand, value_of(operand));
    const unsigned code = instruction_.register_code(operand);
    if (has_signs(instruction_, operand)) [[unlikely]]
      return print_signed_source(operand, code);
    print_plain_source(operand, code);
  }

  void print_signed_source(const Operand& operand, unsigned code) {
    const bool neg = has(instruction_, operand, Flag::Neg, operand.neg_bit);
    const bool abs = has(instruction_, operand, Flag::Abs, operand.abs_bit);
    const bool sext = has(instruction_, operand, Flag::Sext, operand.sext_bit);
    // "-1" would be another constant, and not the constant 1 negated.
    const bool is_constant = code::is_inline(code) || code::is_literal(code, words_.processor);
    const bool is_call = sext || (neg && !abs && is_constant);
    if (sext || neg) out_.put(sext ? "sext(" : is_call ? "neg(" : "-");
    const bool has_bars = words_.spelling == Spelling::Llvm ||
                          !code::is_literal(code, words_.processor) || !must_force(operand, code);
    if (abs) out_.put(has_bars ? "|" : "abs(");
    if (code == code::kLiteral && operand.type == ValueType::F64 &&
        words_.spelling == Spelling::Exact && has_bars && is_normal_double()) {
      out_.put(strformat("{:.16e}", std::bit_cast<double>(instruction_.literal() << 32)));
    } else {
      print_plain_source(operand, code);
    }
    if (abs) out_.put(has_bars ? '|' : ')');
    if (is_call) out_.put(')');
  }

  bool is_normal_double() const {
    return std::isnormal(std::bit_cast<double>(instruction_.literal() << 32));
  }

  void print_plain_source(const Operand& operand, unsigned code) {
    const unsigned dwords = operand_dwords(target_, instruction_, operand);
    if (operand.is(Flag::OrOff) && (dwords == 0 || !code::is_vector(code))) return out_.put("off");
    if (code::is_inline_float(code)) return print_inline_float(operand.type, code);
    if (code::is_literal(code, words_.processor)) return print_literal(operand, code);
    print_register(words_.processor, code, dwords, out_);
    if (!code::is_vector(code)) return;
    print_half(operand);
    if (banks_.bits != 0) print_real_register(operand, code, dwords);
  }

  void print_half(const Operand& operand) {
    if (operand.is(Flag::Half)) out_.put(instruction_.bits.test(operand.half_bit) ? ".h" : ".l");
  }

  void print_real_register(const Operand& operand, unsigned code, unsigned dwords) {
    const unsigned offset = banks_.offset(*shape_, operand.field);
    if (offset == 0) return;
    const unsigned first = offset + code::vector_number(code);
    out_.put(dwords == 1 ? strformat(" /*v{}", first)
                         : strformat(" /*v[{}:{}]", first, first + dwords - 1));
    print_half(operand);
    out_.put("*/");
  }

  /// For a 16-bit integer LLVM prints the bits of the half, which would assemble to a literal.
  void print_inline_float(ValueType type, unsigned code) {
    if (type != ValueType::I16 || words_.spelling == Spelling::Exact)
      return out_.put(inline_float_text(code, type));
    out_.put_hex(inline_constant_bits(code, ValueType::F16));
  }

  /// True if the literal, written bare, would assemble to something else.
  bool must_force(const Operand& operand, unsigned its_code) const {
    const uint64_t literal = instruction_.literal();
    if (its_code != code::kLiteral && literal <= low_mask(32)) return true;
    const Argument bare{.kind = Argument::Kind::Integer, .value = static_cast<int64_t>(literal)};
    const auto again = encode_constant(words_.processor, {instruction_.shape(), operand}, bare);
    return !again || again->code != its_code || again->literal != literal;
  }

  void print_literal(const Operand& operand, unsigned its_code) {
    if (!symbolic_.empty()) return out_.put(symbolic_);
    const uint64_t literal = instruction_.literal();
    if (bits_of(operand.type) == 16 && literal > low_mask(16))
      return print_wide_16_bits(operand.type, literal);
    if (!operand.is(Flag::Inline) && is_inline_integer(sign_extend(literal, 32))) {
      return out_.put_decimal(sign_extend(literal, 32));
    }
    if (!must_force(operand, its_code)) return out_.put_hex(literal);
    out_.put(its_code == code::kLiteral ? "lit(" : "lit64(");
    out_.put_hex(literal);
    out_.put(')');
  }

  /// A 16-bit integer that was written as a negative or a real number fills the whole literal.
  void print_wide_16_bits(ValueType type, uint64_t literal) {
    if (words_.spelling == Spelling::Llvm || type != ValueType::I16)
      return out_.put_hex(literal & low_mask(16));
    const bool is_inline = inline_code(words_.processor, type, literal).has_value();
    const int64_t integer = sign_extend(literal, 32);
    const std::string text =
        fits_signed(integer, 16)
            ? std::to_string(integer)
            : strformat("{:.9e}", std::bit_cast<float>(static_cast<uint32_t>(literal)));
    out_.put(is_inline ? "lit(" + text + ")" : text);
  }

  void print_constant(const Operand& operand) {
    if (!symbolic_.empty()) return out_.put(symbolic_);
    const uint64_t literal = instruction_.literal();
    if (operand.type == ValueType::F64) {
      if (fits(static_cast<int64_t>(literal), 32))
        return out_.put(strformat("lit64({:#x})", literal));
      if (literal << 32 == 0) return out_.put_hex(literal >> 32);
    }
    if (operand.type == ValueType::F16 && literal >= (low_mask(32) ^ low_mask(15)))
      return print_wide_16_bits(ValueType::I16, literal);
    const auto inlined = inline_code(words_.processor, operand.type, literal);
    if (!operand.is(Flag::Truncates) || !inlined) return out_.put_hex(literal);
    if (code::is_inline_integer(*inlined)) return out_.put_decimal(inline_integer_value(*inlined));
    if (words_.spelling == Spelling::Exact) return out_.put_hex(literal);
    out_.put(inline_float_text(*inlined, operand.type));
  }

  void print_image_address(const Operand& operand) {
    const ImageAddress address = read_image_address(target_, instruction_, operand);
    if (address.size() > 1) out_.put('[');
    for (const VgprRange& part : address) {
      out_.put(&part == address.begin() ? "v" : ", v");
      print_range(part.first, part.dwords, out_);
    }
    if (address.size() > 1) out_.put(']');
  }

  void print_modifier(const Operand& modifier, uint32_t value) {
    if (modifier.is(Flag::Quiet)) return;
    out_.put(' ');
    if (modifier.kind == OperandKind::DppControl) return print_dpp_control(words_, value);
    if (modifier.kind == OperandKind::OutputScale) {
      const NamedValue& scale = *name_of(NameGroup::ScaleFactor, value, words_.processor);
      out_.put(scale.text);
      out_.put(':');
      return out_.put_decimal(scale.first);
    }
    out_.put(modifier_name(modifier.field));
    if (modifier.kind == OperandKind::Switch) return;
    out_.put(':');
    print_value(modifier, value);
  }

  void print_value(const Operand& operand, uint32_t value) {
    const int64_t number =
        operand.is(Flag::Signed) ? sign_extend(value, operand.bits.width) : value;
    switch (operand.kind) {
      case OperandKind::Off: return out_.put("off");
      case OperandKind::Constant: return print_constant(operand);
      case OperandKind::Hex: return print_hex(number);
      case OperandKind::Number:
        return is_inline_integer(number) ? out_.put_decimal(number) : print_hex(number);
      case OperandKind::TruthTable:
        return number <= 10 ? out_.put_decimal(number) : print_hex(number);
      case OperandKind::Branch:
        return symbolic_.empty() ? out_.put_decimal(number) : out_.put(symbolic_);
      case OperandKind::Choice: return print_choice(operand, value);
      case OperandKind::CacheHint: return print_cache_hint(operand, value);
      case OperandKind::BitList: return print_bit_list(operand, value);
      case OperandKind::ImageAddress: return print_image_address(operand);
      case OperandKind::Hwreg: return print_hwreg(words_, value);
      case OperandKind::Message: return print_message(words_, value);
      case OperandKind::WaitCounts: return print_wait_counts(words_, value);
      case OperandKind::DependencyCounts: return print_dependency_counts(words_, value);
      case OperandKind::AluDelay: return print_alu_delay(words_, value);
      case OperandKind::GprIndex: return print_gpr_index(words_, value);
      case OperandKind::Version: return print_version(words_, value);
      case OperandKind::Attribute: return print_attribute(words_, value);
      case OperandKind::ExportTarget: return print_export_target(words_, value);
      case OperandKind::LaneList: return print_lane_list(words_, value);
      case OperandKind::Swizzle: return print_swizzle(words_, value);
      case OperandKind::BufferFormat: return print_buffer_format(words_, value);
      default: return out_.put_decimal(number);
    }
  }

  void print_hex(int64_t number) {
    if (number < 0) out_.put('-');
    out_.put_hex(number < 0 ? -number : number);
  }

  void print_choice(const Operand& operand, uint32_t value) {
    const NamedValue* name = name_of(operand.names, value, words_.processor);
    name != nullptr ? out_.put(name->text) : out_.put_decimal(value);
  }

  void print_cache_hint(const Operand& operand, uint32_t value) {
    const bool is_bypass = value == kBypassHint && instruction_.get(Field::Scope) == kSystemScope &&
                           operand.names != NameGroup::AtomicHint;
    is_bypass ? out_.put(named_values(operand.names).back().text) : print_choice(operand, value);
  }

  void print_bit_list(const Operand& operand, uint32_t value) {
    for (unsigned i = 0; i < operand.bits.width; ++i) {
      out_.put(i == 0 ? '[' : ',');
      out_.put(static_cast<char>('0' + (value >> i & 1)));
    }
    out_.put(']');
  }

  const Target& target_;
  const Instruction& instruction_;
  TextWriter& out_;
  std::string_view symbolic_;
  SymbolicPrinter words_;
  VgprBanks banks_;
  const Shape* shape_ = nullptr;  ///< Of the half that is being printed.
};

}  // namespace

void print_register(const Processor& processor, unsigned code, unsigned dwords, TextWriter& out) {
  if (code::is_vector(code)) {
    out.put(code::is_agpr(code) ? 'a' : 'v');
    print_range(code::vector_number(code), dwords, out);
  } else if (code < processor.sgprs) {
    out.put('s');
    print_range(code, dwords, out);
  } else if (code::is_inline_integer(code)) {
    out.put_decimal(inline_integer_value(code));
  } else if (code::is_inline_float(code)) {
    out.put(inline_float_text(code, ValueType::F32));
  } else {
    const NamedValue& name = *special_register_name(processor, code, dwords);
    out.put(name.text);
    if (name.is_numbered()) print_range(name.number_for(code), dwords, out);
  }
}

bool has_signs(const Instruction& instruction, const Operand& operand) {
  if (!operand.is(Flag::Neg, Flag::Abs, Flag::Sext)) return false;
  return has(instruction, operand, Flag::Neg, operand.neg_bit) ||
         has(instruction, operand, Flag::Abs, operand.abs_bit) ||
         has(instruction, operand, Flag::Sext, operand.sext_bit);
}

void print_instruction(const Target& target, const Instruction& instruction, TextWriter& out,
                       std::string_view symbolic, Spelling spelling, OperandTexts* operands) {
  Printer(target, instruction, out, symbolic, spelling).print(operands);
}

void print_with_banks(const Target& target, const Instruction& instruction, VgprBanks banks,
                      TextWriter& out) {
  Printer(target, instruction, out, {}, Spelling::Llvm, banks).print(nullptr);
}

std::string instructions_text(const Target& target, std::span<const Instruction> instructions) {
  std::string lines;
  for (const Instruction& instruction : instructions) {
    if (!lines.empty()) lines += '\n';
    std::string line = instruction_text(target, instruction);
    if (instruction.form->opcode == Opcode::SWaitcntVscnt) {
      line.replace(line.rfind(' ') + 1, line.size(),
                   std::to_string(instruction.get(Field::Simm16)));
    }
    lines += line;
  }
  return lines;
}

std::string instruction_text(const Target& target, const Instruction& instruction,
                             std::string_view symbolic, Spelling spelling) {
  std::string text(kMaxInstructionText + symbolic.size(), '\0');
  TextWriter out(text.data());
  print_instruction(target, instruction, out, symbolic, spelling);
  text.resize(out.end() - text.data());
  return text;
}

}  // namespace wavesmith
