#include "syntax/stencils.h"

#include <algorithm>
#include <utility>

#include "codec/constants.h"
#include "codec/operand_size.h"
#include "codec/registers.h"
#include "support/hex_digits.h"

namespace wavesmith {
namespace {

using Flag = OperandFlag;

constexpr size_t kMostStencils = 8192;
constexpr size_t kLongestChain = 6;

// What a library of kernels comes to. Memory that is reserved and never used costs nothing.
constexpr size_t kLikelyStencils = 1024;
constexpr size_t kLikelyFillers = 16 << 10;

/// Classes of operand. Each other code is a class of its own, and none is as low as these.
enum : uint8_t { Sgpr, LowVector, HighVector, PositiveLiteral, NegativeLiteral };

/// A number that the code shares with all that the parser treats alike: the SGPRs, the vector
/// registers below 128 and from there on, and the integers of each sign.
uint8_t class_of(unsigned its_code) {
  if (its_code < code::kCommonSgprs) return Sgpr;
  if (code::is_vector(its_code)) {
    return code::vector_number(its_code) < code::kLow128Limit ? LowVector : HighVector;
  }
  if (!code::is_inline_integer(its_code)) return its_code;
  return its_code < code::kMinusOne ? code::kZero : code::kMinusOne;
}

template <size_t Capacity>
bool assign(PaddedText<Capacity>& padded, std::string_view text) {
  if (text.size() >= Capacity) return false;
  std::ranges::copy(text, padded.letters.begin());
  padded.size = static_cast<uint8_t>(text.size());
  return true;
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

Stencils::Stencils(const Target& target, Spelling spelling) : target_(target), spelling_(spelling) {
  fillers_.reserve(kLikelyFillers);
  fillers_.emplace_back();
  stencils_.reserve(kLikelyStencils);
  stencils_.emplace_back();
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

/// Leaves the filler as it is if its code cannot fill the hole.
void Stencils::spell(const Hole& hole, uint32_t index) {
  const Processor& processor = *target_.processor;
  const HoleKind& kind =
      std::ranges::lower_bound(kinds_, hole.first_filler, {}, &KnownKind::first_filler)->kind;
  const unsigned its_code = kind.code(index - hole.first_filler);
  Filler& filler = fillers_[index];
  if (its_code == code::kLiteral) {
    if (kind.filling.literals) filler.text.size = kLiteralFollows;
  } else if (kind.filling.admits(processor, its_code) &&
             is_nameable(processor, its_code, kind.dwords)) {
    std::array<char, 2 * TextWriter::kSlack> room;
    TextWriter out(room.data());
    print_register(processor, its_code, kind.dwords, out);
    assign(filler.text, {room.data(), out.end()});
  }
  filler.operand_class = class_of(its_code);
}

/// For a literal, or a code that has not been spelt yet. Null if it cannot fill the hole.
const Stencils::Filler* Stencils::unusual_filler(const Hole& hole, uint32_t index,
                                                 uint32_t literal) {
  const Filler& filler = fillers_[index];
  if (filler.text.size == kNotSpelt) spell(hole, index);
  if (filler.text.size != kLiteralFollows) return filler.text.size == kNotSpelt ? nullptr : &filler;
  // Such a literal is spelt lit(...).
  if (could_be_inline(*target_.processor, hole.type, literal)) return nullptr;
  const unsigned count = (std::bit_width(literal | 1) + 3U) / 4;
  const HexDigits digits = hex_digits<'a'>(uint64_t{literal} << (64 - 4 * count));
  TextWriter out(literal_.text.letters.data());
  out.put("0x");
  out.put({digits.data(), 2 * sizeof literal});
  literal_.text.size = 2 + count;
  literal_.operand_class = static_cast<int32_t>(literal) < 0 ? NegativeLiteral : PositiveLiteral;
  return &literal_;
}

uint32_t Stencils::first_filler(const HoleKind& kind) {
  const auto known = std::ranges::find(kinds_, kind, &KnownKind::kind);
  if (known != kinds_.end()) return known->first_filler;
  kinds_.push_back({kind, static_cast<uint32_t>(fillers_.size())});
  Filler not_spelt;
  not_spelt.text.size = kNotSpelt;
  fillers_.resize(fillers_.size() + kind.mask + 1, not_spelt);
  return kinds_.back().first_filler;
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
  const bool constants = is_plain_alu && operand.is(Flag::Inline);
  const unsigned width = bits_of(operand.type);
  const bool has_short_literal = width == 32 || (width == 64 && !target_.has(Feature::Gfx12_5));
  const Filling filling{.vectors = operand.is(is_agpr ? Flag::A : Flag::V),
                        .odd_vectors = !is_misaligned(target_, operand, code::kVgpr + 1, dwords),
                        .high_vectors = !operand.is(Flag::Low128),
                        .sgprs = sgprs,
                        .named_scalars = sgprs && is_plain_alu,
                        .constants = constants,
                        .literals = constants && operand.is(Flag::Literal) && has_short_literal};
  const unsigned value = instruction.bits.words[0] >> run.low & run.mask();
  const HoleKind kind{
      .base = static_cast<uint16_t>(operand.bits.get(instruction.bits) ^ value << run.at),
      .mask = static_cast<uint16_t>(run.mask()),
      .at = run.at,
      .dwords = static_cast<uint8_t>(dwords),
      .filling = filling};
  hole = {.first_filler = first_filler(kind),
          .mask = kind.mask,
          .shift = run.low,
          .type = operand.type};
  return true;
}

/// Where the operand's register or constant stands in its text; empty if it can be no hole.
std::string_view Stencils::find_hole(const Instruction& instruction, const Operand& operand,
                                     std::string_view text, Hole& hole) {
  if (!make_hole(instruction, operand, hole)) return {};
  const Filler* filler = unusual_filler(hole, hole.filler(instruction.bits.words[0]),
                                        static_cast<uint32_t>(instruction.literal()));
  if (filler == nullptr) return {};
  const std::string_view filling = filler->text.view();
  const size_t offset = text.find(filling);
  return offset == std::string_view::npos ? std::string_view()
                                          : text.substr(offset, filling.size());
}

/// False if some part of the instruction does not fit a stencil.
bool Stencils::cut(const Instruction& instruction, std::string_view text,
                   const OperandTexts& operands, Stencil& stencil) {
  const Shape& shape = instruction.shape();
  stencil = {.mask = low_mask(shape.size * 8), .size = shape.size, .form = instruction.form};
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

/// A block that was looked up earlier does not know the latest ones.
bool Stencils::has_stencil(const Instruction& instruction) {
  std::array<char, kLongestText + TextWriter::kSlack> room;
  TextWriter out(room.data());
  return print(instruction.bits.data(), out).size != 0;
}

void Stencils::print_and_learn(const Instruction& instruction, TextWriter& out) {
  const char* start = out.end();
  OperandTexts operands;
  print_instruction(target_, instruction, out, {}, spelling_, &operands);
  if (!can_hold(instruction.shape()) || stencils_.size() == kMostStencils) return;

  const uint64_t bits = instruction.bits.words[0];
  if (may_be_prefix(*target_.processor, bits) || has_stencil(instruction)) return;
  size_t chain = 0;
  for (uint16_t other = bucket(bits); other != kNoStencil; other = stencils_[other].next) ++chain;
  Stencil stencil;
  if (chain == kLongestChain || !cut(instruction, {start, out.end()}, operands, stencil)) return;
  // This may lose earlier stencils of the prefix, which are then learnt again.
  hashed_bits_[prefix_of(bits)] &= stencil.mask;
  stencil.next = std::exchange(bucket(bits), stencils_.size());
  stencils_.push_back(stencil);
}

}  // namespace wavesmith
