#include "syntax/stencils.h"

#include <algorithm>

#include "codec/constants.h"
#include "codec/operand_size.h"
#include "codec/registers.h"
#include "support/hex_digits.h"

namespace wavesmith {
namespace {

using Flag = OperandFlag;

constexpr size_t kMostStencils = 8192;
constexpr size_t kLongestChain = 6;

template <size_t Capacity>
bool assign(PaddedText<Capacity>& padded, std::string_view text) {
  if (text.size() >= Capacity) return false;
  std::ranges::copy(text, padded.letters.begin());
  padded.size = static_cast<uint8_t>(text.size());
  return true;
}

/// Such a literal is spelt lit(...). It stands for the high half of a double.
bool could_be_inline(const Processor& processor, ValueType type, uint64_t literal) {
  return inline_code(processor, type, literal) ||
         (type == ValueType::F64 && inline_code(processor, type, literal << 32));
}

/// True for one that, by the words after it, may be the start of a longer instruction.
bool may_be_prefix(const Processor& processor, uint64_t bits) {
  const DecodeCandidate* rival = decode_candidates(processor, static_cast<uint32_t>(bits));
  for (; rival->form != kNoForm; ++rival) {
    if (tables::kForms[rival->form].shape().encoding().identity_mask[1] != 0) return true;
  }
  return false;
}

bool shows_literal(const Processor& processor, const Instruction& instruction,
                   const Operand& operand) {
  return operand.kind == OperandKind::Constant ||
         (operand.kind == OperandKind::Register &&
          code::is_literal(instruction.register_code(operand), processor));
}

}  // namespace

/// The rest have operands that depend on each other, or fields beyond the first two words.
bool Stencils::can_hold(const Shape& shape) {
  return shape.size <= sizeof(uint64_t) &&
         !shape.is(Trait::DualX, Trait::UsesDpp, Trait::UsesSdwa, Trait::ImageAccess, Trait::Export,
                   Trait::True16);
}

Stencils::Stencils(const Target& target, Spelling spelling)
    : target_(target), spelling_(spelling), buckets_(size_t{1} << kBucketBits) {
  hashed_bits_.fill(UINT64_MAX);
}

bool Stencils::Filling::admits(const Processor& processor, unsigned code) const {
  if ((code & code::kVgpr) != 0) {
    return vectors && (odd_vectors || code % 2 == 0) &&
           (high_vectors || code::vector_number(code) < code::kLow128Limit);
  }
  if (code::is_scalar(code)) return code < processor.sgprs ? sgprs : named_scalars;
  return constants && code::is_inline(code) && code != code::kInverseTwoPi;
}

/// A literal, or a code that has not been spelt yet. Returns its end; null if it cannot fill the
/// hole.
char* Stencils::fill_unusual(const Hole& hole, unsigned value, uint32_t literal, TextWriter out) {
  const Processor& processor = *target_.processor;
  const HoleKind& kind = *hole.kind;
  const unsigned its_code = kind.code(value);
  if (its_code == code::kLiteral) {
    if (!hole.takes_literal || could_be_inline(processor, hole.type, literal)) return nullptr;
    out.put("0x");
    const unsigned digits = (std::bit_width(literal | 1) + 3U) / 4;
    store(out.end(), hex_digits<'a'>(uint64_t{literal} << (64 - 4 * digits)));
    return out.end() + digits;
  }
  if (!kind.filling.admits(processor, its_code) || !is_nameable(processor, its_code, kind.dwords)) {
    return nullptr;
  }
  const char* start = out.end();
  print_register(processor, its_code, kind.dwords, out);
  return assign(hole.texts[value], {start, out.end()}) ? out.end() : nullptr;
}

Stencils::Spellings& Stencils::spellings(const HoleKind& kind) {
  const auto known = std::ranges::find(spellings_, kind, &Spellings::kind);
  if (known != spellings_.end()) return *known;
  Text not_spelt;
  not_spelt.size = kNotSpelt;
  return spellings_.emplace_back(Spellings{kind, std::vector(kind.mask + size_t{1}, not_spelt)});
}

/// The hole is the field's first run of bits. Any others, such as an AGPR bit, stay as they are.
bool Stencils::make_hole(const Instruction& instruction, const Operand& operand, Hole& hole) {
  const FieldBits::Run& run = operand.bits.runs[0];
  const Shape& shape = instruction.shape();
  if (operand.kind != OperandKind::Register || operand.is(Flag::Half, Flag::Quiet, Flag::Repeats) ||
      run.width == 0 || (run.mask() << run.low & shape.encoding().identity_mask[0]) != 0) {
    return false;
  }
  const unsigned dwords = operand_dwords(target_, instruction, operand);
  if (dwords == 0) return false;
  const bool is_plain_alu = shape.is(Trait::Valu, Trait::Salu) && operand.type != ValueType::I16 &&
                            !has_signs(instruction, operand);
  const bool is_agpr = (operand.bits.get(instruction.bits) & (code::kAgpr - code::kVgpr)) != 0;
  const bool sgprs = operand.is(Flag::S) && !operand.is(Flag::OrOff);
  const Filling filling{.vectors = operand.is(is_agpr ? Flag::A : Flag::V),
                        .odd_vectors = !is_misaligned(target_, operand, code::kVgpr + 1, dwords),
                        .high_vectors = !operand.is(Flag::Low128),
                        .sgprs = sgprs,
                        .named_scalars = sgprs && is_plain_alu,
                        .constants = is_plain_alu && operand.is(Flag::Inline)};
  const unsigned width = bits_of(operand.type);
  const unsigned value = instruction.bits.words[0] >> run.low & run.mask();
  Spellings& shared = spellings(
      {.base = static_cast<uint16_t>(operand.bits.get(instruction.bits) ^ value << run.at),
       .mask = static_cast<uint16_t>(run.mask()),
       .at = run.at,
       .dwords = static_cast<uint8_t>(dwords),
       .filling = filling});
  hole = {.texts = shared.texts.data(),
          .kind = &shared.kind,
          .mask = shared.kind.mask,
          .shift = run.low,
          .takes_literal = filling.constants && operand.is(Flag::Literal) &&
                           (width == 32 || (width == 64 && !target_.has(Feature::Gfx12_5))),
          .type = operand.type};
  return true;
}

/// Where the operand's register or constant stands in its text; empty if it can be no hole.
std::string_view Stencils::find_hole(const Instruction& instruction, const Operand& operand,
                                     std::string_view text, Hole& hole) {
  if (!make_hole(instruction, operand, hole)) return {};
  std::array<char, 2 * TextWriter::kSlack> room;
  const char* end =
      fill_unusual(hole, hole.value(instruction.bits.words[0]),
                   static_cast<uint32_t>(instruction.literal()), TextWriter(room.data()));
  if (end == nullptr) return {};
  const std::string_view filling(room.data(), end);
  const size_t offset = text.find(filling);
  return offset == std::string_view::npos ? std::string_view()
                                          : text.substr(offset, filling.size());
}

/// False if some part of the instruction does not fit a stencil.
bool Stencils::cut(const Instruction& instruction, std::string_view text,
                   const OperandTexts& operands, Stencil& stencil) {
  const Shape& shape = instruction.shape();
  stencil = {.mask = low_mask(shape.size * 8),
             .form = instruction.form,
             .number = static_cast<uint16_t>(stencils_.size() + 1),
             .size = shape.size};
  stencil.holes.fill({.texts = &no_text_, .kind = &kNoHole});
  size_t holes = 0;
  const auto append = [&](std::string_view piece) {
    return holes == 0 ? assign(stencil.head, piece) : assign(stencil.holes[holes - 1].after, piece);
  };
  const char* uncut = text.data();
  for (size_t i = 0; i < shape.positional_count; ++i) {
    const Operand& operand = shape.positional()[i];
    Hole hole{};
    const std::string_view filling = find_hole(instruction, operand, operands[i], hole);
    if (filling.empty()) {
      if (shows_literal(*target_.processor, instruction, operand)) return false;
      continue;
    }
    if (holes == kMostHoles || !append({uncut, filling.data()})) return false;
    uncut = filling.end();
    stencil.mask &= ~(uint64_t{hole.mask} << hole.shift);
    stencil.holes[holes++] = hole;
  }
  stencil.bits = instruction.bits.words[0] & stencil.mask;
  const std::string_view rest(uncut, text.end());
  const bool has_tail = !append(rest);
  stencil.is_long = has_tail || holes > kUsualHoles;
  return !has_tail || assign(stencil.tail, rest);
}

void Stencils::print_and_learn(const Instruction& instruction, TextWriter& out) {
  const char* start = out.end();
  OperandTexts operands;
  print_instruction(target_, instruction, out, {}, spelling_, &operands);
  if (!can_hold(instruction.shape()) || stencils_.size() == kMostStencils) return;

  const uint64_t bits = instruction.bits.words[0];
  if (may_be_prefix(*target_.processor, bits)) return;
  size_t chain = 0;
  for (const Stencil* other = bucket(bits); other != nullptr; other = other->next) ++chain;
  Stencil stencil;
  if (chain == kLongestChain || !cut(instruction, {start, out.end()}, operands, stencil)) return;
  // This may lose earlier stencils of the prefix, which are then learnt again.
  hashed_bits_[prefix_of(bits)] &= stencil.mask;
  stencil.next = bucket(bits);
  bucket(bits) = &stencils_.emplace_back(stencil);
}

}  // namespace wavesmith
