#include "codec/constants.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/text_writer.h"

namespace wavesmith {
namespace {

struct InlineFloat {
  PaddedText<20> text;
  uint16_t f16;
  uint16_t bf16;
  uint32_t f32;
  uint64_t f64;
};

constexpr InlineFloat kInlineFloats[] = {
    {"0.5", 0x3800, 0x3f00, 0x3f000000, 0x3fe0000000000000},
    {"-0.5", 0xb800, 0xbf00, 0xbf000000, 0xbfe0000000000000},
    {"1.0", 0x3c00, 0x3f80, 0x3f800000, 0x3ff0000000000000},
    {"-1.0", 0xbc00, 0xbf80, 0xbf800000, 0xbff0000000000000},
    {"2.0", 0x4000, 0x4000, 0x40000000, 0x4000000000000000},
    {"-2.0", 0xc000, 0xc000, 0xc0000000, 0xc000000000000000},
    {"4.0", 0x4400, 0x4080, 0x40800000, 0x4010000000000000},
    {"-4.0", 0xc400, 0xc080, 0xc0800000, 0xc010000000000000},
    {"0.15915494309189532", 0x3118, 0x3e22, 0x3e22f983, 0x3fc45f306dc9c882},
};

constexpr uint64_t bits_for(const InlineFloat& constant, ValueType type) {
  using enum ValueType;
  if (type == F16 || type == F16Pair) return constant.f16;
  if (type == F16Splat) return uint32_t{constant.f16} << 16 | constant.f16;
  if (type == Bf16 || type == Bf16Pair) return constant.bf16;
  return bits_of(type) == 64 ? constant.f64 : constant.f32;
}

/// The same, by type and then by code.
constexpr auto kInlineFloatBits = [] {
  std::array<std::array<uint64_t, std::size(kInlineFloats)>,
             static_cast<size_t>(ValueType::F64) + 1>
      table{};
  for (size_t type = 0; type < table.size(); ++type) {
    for (size_t i = 0; i < std::size(kInlineFloats); ++i)
      table[type][i] = bits_for(kInlineFloats[i], static_cast<ValueType>(type));
  }
  return table;
}();

/// Inlined, since a call would return its result by way of the stack, which stalls.
[[gnu::always_inline]] inline std::optional<unsigned> find_inline_code(const Processor& processor,
                                                                       ValueType type,
                                                                       uint64_t bits) {
  const bool is_splat = type == ValueType::F16Splat && bits >> 16 == (bits & low_mask(16));
  const int64_t integer = sign_extend(bits, is_splat                 ? 16
                                            : type == ValueType::I16 ? 32
                                                                     : bits_of(type));
  if (is_inline_integer(integer)) return inline_integer_code(integer);
  const auto& floats = kInlineFloatBits[static_cast<size_t>(type)];
  const unsigned code = code::kFirstFloat + (std::ranges::find(floats, bits) - floats.begin());
  const bool is_inline =
      code < code::kInverseTwoPi || (code == code::kInverseTwoPi && processor.has(Feature::Gfx8));
  return is_inline ? std::optional(code) : std::nullopt;
}

/// 1/(2 pi) with as many digits as types narrower than a double need.
constexpr std::string_view kShortInverseTwoPi = "0.15915494";
constexpr double kShortInverseTwoPiValue = 0.15915494;

struct FloatFormat {
  int exponent_bits;
  int fraction_bits;
};

constexpr FloatFormat kHalf{5, 10};
constexpr FloatFormat kBrain{8, 7};
constexpr FloatFormat kSingle{8, 23};

/// Rounds to nearest even. Nothing if the value overflows, or is too small to keep its precision.
std::optional<uint64_t> narrow(double value, FloatFormat format) {
  const int bias = (1 << (format.exponent_bits - 1)) - 1;
  const uint64_t sign =
      std::signbit(value) ? 1ULL << (format.exponent_bits + format.fraction_bits) : 0;
  const uint64_t infinity = low_mask(format.exponent_bits) << format.fraction_bits;
  if (value == 0) return sign;
  if (std::isinf(value)) return sign | infinity;
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  const double scaled = std::ldexp(std::fabs(value), format.fraction_bits - exponent);
  const double rounded = std::nearbyint(scaled);
  // The significand's leading bit, or a carry out of it, adds to the exponent.
  const uint64_t bits = (static_cast<uint64_t>(exponent + bias - 1) << format.fraction_bits) +
                        static_cast<uint64_t>(rounded);
  const bool underflows = bits >> format.fraction_bits == 0 && rounded != scaled;
  if (bits >= infinity || underflows) return std::nullopt;
  return sign | bits;
}

std::optional<uint64_t> real_bits(double value, ValueType type) {
  using enum ValueType;
  switch (type) {
    case F16:
    case F16Splat:
    case F16Pair: return narrow(value, kHalf);
    case Bf16:
    case Bf16Pair:  // The hardware's 1/(2 pi) is truncated, not rounded.
      if (value == kShortInverseTwoPiValue) return inline_constant_bits(code::kInverseTwoPi, type);
      return type == Bf16Pair || narrow(value, kHalf) ? narrow(value, kBrain) : std::nullopt;
    case I16: return narrow(value, kHalf) ? narrow(value, kSingle) : std::nullopt;
    default: return narrow(value, kSingle);
  }
}

uint64_t with_signs(uint64_t bits, unsigned width, const Argument& argument) {
  const uint64_t sign = uint64_t{1} << (width - 1);
  if (argument.abs) bits &= ~sign;
  return argument.neg ? bits ^ sign : bits;
}

/// A 32-bit literal is the high half of a double, or the low half of an integer.
std::optional<Constant> short_literal(ValueType type, const Argument& argument, uint64_t bits) {
  const uint64_t low = bits & low_mask(32);
  if (argument.kind == Argument::Kind::Integer) {
    return fits(argument.value, 32) ? std::optional(Constant{code::kLiteral, low}) : std::nullopt;
  }
  if (type == ValueType::I64) return std::nullopt;
  return Constant{code::kLiteral, bits >> 32, low != 0};
}

/// On gfx12.5, which also has 64-bit literals.
std::optional<Constant> any_literal(ValueType type, const Argument& argument, uint64_t bits) {
  const bool is_real = argument.kind == Argument::Kind::Real;
  const bool is_short = !is_real && fits(argument.value, 32);
  const uint64_t low = bits & low_mask(32);
  if (is_real && type == ValueType::I64) return std::nullopt;
  if (argument.forced == ForcedLiteral::Lit64) return Constant{code::kLiteral64, bits};
  if (argument.forced == ForcedLiteral::Lit) {
    const bool high = type == ValueType::F64 && !is_short;
    return Constant{code::kLiteral64, high ? bits >> 32 : low, high ? low != 0 : !is_short};
  }
  if (type == ValueType::I64) {
    return fits_unsigned(argument.value, 31) ? Constant{code::kLiteral, low}
                                             : Constant{code::kLiteral64, bits};
  }
  if (is_short) return Constant{code::kLiteral, low};
  return low == 0 ? Constant{code::kLiteral, bits >> 32} : Constant{code::kLiteral64, bits};
}

std::optional<Constant> encode_64_bits(const Processor& processor, const ConstantRules& rules,
                                       const Argument& argument, uint64_t bits) {
  const bool is_forced = argument.forced != ForcedLiteral::No;
  if (!is_forced) {
    const bool is_high_half = rules.type == ValueType::F64 &&
                              argument.kind == Argument::Kind::Integer && fits(argument.value, 32);
    auto code = find_inline_code(processor, rules.type, bits);
    if (!code && is_high_half) code = find_inline_code(processor, rules.type, bits << 32);
    if (code) return Constant{*code};
  }
  // An integer gives only half of a double, so it is unclear where its sign would go.
  if (argument.kind == Argument::Kind::Integer && (argument.neg || argument.abs) && !is_forced)
    return std::nullopt;
  if (!processor.has(Feature::Gfx12_5)) return short_literal(rules.type, argument, bits);
  if (rules.has_room) return any_literal(rules.type, argument, bits);
  const auto literal = short_literal(rules.type, argument, bits);
  const bool is_whole =
      literal ? is_forced : rules.type == ValueType::F64 && bits << 32 == 0 && !is_forced;
  return is_whole ? any_literal(rules.type, argument, bits) : literal;
}

}  // namespace

std::string_view inline_float_text(unsigned code, ValueType type) {
  if (code == code::kInverseTwoPi && bits_of(type) < 64) return kShortInverseTwoPi;
  return kInlineFloats[code - code::kFirstFloat].text.view();
}

uint64_t inline_constant_bits(unsigned code, ValueType type) {
  if (code::is_inline_integer(code)) {
    return static_cast<uint64_t>(int64_t{inline_integer_value(code)}) & low_mask(bits_of(type));
  }
  return kInlineFloatBits[static_cast<size_t>(type)][code - code::kFirstFloat];
}

std::optional<unsigned> inline_code(const Processor& processor, ValueType type, uint64_t bits) {
  return find_inline_code(processor, type, bits);
}

bool could_be_inline(const Processor& processor, ValueType type, uint32_t literal) {
  return find_inline_code(processor, type, literal) ||
         (type == ValueType::F64 && find_inline_code(processor, type, uint64_t{literal} << 32));
}

std::optional<Constant> encode_constant(const Processor& processor, const ConstantRules& rules,
                                        const Argument& argument) {
  const unsigned width = bits_of(rules.type);
  const bool is_real = argument.kind == Argument::Kind::Real;
  auto bits = static_cast<uint64_t>(argument.value);
  if (rules.folds_signs) {
    if (width == 64 && !is_real) return std::nullopt;  // Which of the halves would have the sign?
    bits = with_signs(bits, is_real ? 64 : width, argument);
  }
  if (width == 64) return encode_64_bits(processor, rules, argument, bits);
  const auto narrowed = is_real ? real_bits(std::bit_cast<double>(bits), rules.type) : bits;
  if (!narrowed || (!is_real && !fits(argument.value, width))) return std::nullopt;
  bits = *narrowed & low_mask(rules.type == ValueType::I16 ? 32 : width);
  if (rules.may_inline && argument.forced == ForcedLiteral::No) {
    if (const auto code = find_inline_code(processor, rules.type, bits)) return Constant{*code};
  }
  return Constant{code::kLiteral, bits};
}

}  // namespace wavesmith
