// A shortcut through decoding and printing. Once register numbers are set aside, a program has few
// distinct instructions. The first of each is printed in full and kept as a stencil: its text, with
// holes for the registers. The others only fill the holes.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "isa/decode_index.h"
#include "syntax/instruction_printer.h"

namespace wavesmith {

/// For each register code, a number that it shares with all codes that the parser treats alike: the
/// SGPRs, the vector registers below 128 and from there on, and the integers of each sign.
inline constexpr auto kOperandClasses = [] {
  enum : uint8_t { Sgpr, LowVector, HighVector };  // Codes of SGPRs, which no other class has.
  std::array<uint8_t, code::kAgpr + code::kVectorCount> classes{};
  for (unsigned each = code::kCommonSgprs; each < classes.size(); ++each) {
    if (code::is_vector(each)) {
      classes[each] = code::vector_number(each) < code::kLow128Limit ? LowVector : HighVector;
    } else if (code::is_inline_integer(each)) {
      classes[each] = each < code::kMinusOne ? code::kZero : code::kMinusOne;
    } else {
      classes[each] = each;
    }
  }
  return classes;
}();

/// Gives the same text as `decode` and then `print_instruction`.
class Stencils {
 public:
  explicit Stencils(const Target& target, Spelling spelling = Spelling::Llvm);
  Stencils(const Stencils&) = delete;
  Stencils& operator=(const Stencils&) = delete;

  const Target& target() const { return target_; }

  /// Two words and a literal.
  static constexpr size_t kBytesRead = 12;

  /// Prints the instruction at `code`, of which kBytesRead must be readable, and returns its size.
  /// Zero, with nothing printed, if no stencil fits.
  size_t print(const uint8_t* code, TextWriter& out);

  static constexpr uint64_t kNoKind = 0;

  struct Match {
    size_t size = 0;
    const Form* form = nullptr;

    /// Names the stencil, the class of what fills each hole, and the sign of any literal.
    uint64_t kind = kNoKind;
  };

  /// As `print`, and tells what the instruction is.
  Match print_and_classify(const uint8_t* code, TextWriter& out);

  /// False for a shape that no stencil is made for.
  static bool can_hold(const Shape& shape);

  /// Prints in full, and keeps a stencil if the instruction allows one.
  void print_and_learn(const Instruction& instruction, TextWriter& out);

 private:
  static constexpr size_t kUsualHoles = 3;
  static constexpr size_t kMostHoles = 5;
  static constexpr unsigned kBucketBits = 12;

  /// What may fill a hole. Other codes are illegal there, are spelt by context, or make the
  /// instruction another form.
  struct Filling {
    bool vectors;
    bool odd_vectors;
    bool high_vectors;  ///< From v128 on.
    bool sgprs;
    bool named_scalars;
    bool constants;

    bool operator==(const Filling&) const = default;
    bool admits(const Processor& processor, unsigned code) const;
  };

  using Text = PaddedText<16>;
  static constexpr uint8_t kNotSpelt = UINT8_MAX;  ///< As the size of a text.

  /// What the bits of a hole stand for. Holes of one kind share their texts.
  struct HoleKind {
    uint16_t base;  ///< The code when the bits are zero.
    uint16_t mask;
    uint8_t at;  ///< The place of the bits in the code.
    uint8_t dwords;
    Filling filling;

    bool operator==(const HoleKind&) const = default;
    unsigned code(unsigned value) const { return value << at ^ base; }
  };

  struct Spellings {
    HoleKind kind;
    std::vector<Text> texts;  ///< For each value of the bits, worked out when first met.
  };

  /// One that is not in use has no bits, and an empty text for them.
  struct Hole {
    Text after;  ///< Up to the next hole. After the last, what follows if it is short.
    Text* texts;
    const HoleKind* kind;
    uint16_t mask;
    uint8_t shift;
    bool takes_literal;
    ValueType type;

    unsigned value(uint64_t bits) const { return bits >> shift & mask; }
  };

  struct Stencil {
    uint64_t mask;  ///< All of the instruction but the holes.
    uint64_t bits;
    const Stencil* next;
    const Form* form;
    uint16_t number;  ///< From 1.
    uint8_t size;
    bool is_long;  ///< It has more than the usual holes, or a tail.
    PaddedText<32> head;
    std::array<Hole, kMostHoles> holes;
    PaddedText<48> tail;
  };

  static size_t prefix_of(uint64_t bits) {
    return static_cast<uint32_t>(bits) >> kDecodePrefixShift;
  }
  static uint64_t kind_of(const Stencil& stencil, const uint8_t* code, size_t size);
  const Stencil*& bucket(uint64_t bits);
  size_t fill(const Stencil& stencil, const uint8_t* code, TextWriter& out);
  char* fill_unusual(const Hole& hole, unsigned value, uint32_t literal, TextWriter out);
  Spellings& spellings(const HoleKind& kind);
  bool make_hole(const Instruction& instruction, const Operand& operand, Hole& hole);
  std::string_view find_hole(const Instruction& instruction, const Operand& operand,
                             std::string_view text, Hole& hole);
  bool cut(const Instruction& instruction, std::string_view text, const OperandTexts& operands,
           Stencil& stencil);

  static constexpr HoleKind kNoHole{};

  Target target_;
  Spelling spelling_;
  Text no_text_{};
  std::deque<Spellings> spellings_;
  std::deque<Stencil> stencils_;
  /// For each prefix of an instruction, the bits that no stencil has a hole in.
  std::array<uint64_t, kDecodePrefixes> hashed_bits_;
  std::vector<const Stencil*> buckets_;
};

[[gnu::always_inline]] inline const Stencils::Stencil*& Stencils::bucket(uint64_t bits) {
  constexpr uint64_t kScatter = 0x9e3779b97f4a7c15;
  return buckets_[(bits & hashed_bits_[prefix_of(bits)]) * kScatter >> (64 - kBucketBits)];
}

[[gnu::always_inline]] inline size_t Stencils::fill(const Stencil& stencil, const uint8_t* code,
                                                    TextWriter& writer) {
  const auto bits = load<uint64_t>(code);
  size_t size = stencil.size;
  TextWriter out = writer;
  out.put(stencil.head);
  const auto fill_hole = [&](const Hole& hole) __attribute__((always_inline)) {
    const unsigned value = hole.value(bits);
    if (const Text& text = hole.texts[value]; text.size != kNotSpelt) [[likely]] {
      out.put(text);
    } else {
      char* end = fill_unusual(hole, value, load<uint32_t>(&code[stencil.size]), out);
      if (end == nullptr) return false;
      if (hole.kind->code(value) == code::kLiteral) size = stencil.size + sizeof(uint32_t);
      out.rewind(end);
    }
    out.put(hole.after);
    return true;
  };
  // Their number cannot be predicted, so the usual holes are filled even if they are empty.
#pragma GCC unroll 3
  for (size_t i = 0; i < kUsualHoles; ++i) {
    if (!fill_hole(stencil.holes[i])) return 0;
  }
  if (stencil.is_long) {
    for (size_t i = kUsualHoles; i < kMostHoles; ++i) {
      if (!fill_hole(stencil.holes[i])) return 0;
    }
    out.put(stencil.tail);
  }
  writer = out;
  return size;
}

[[gnu::always_inline]] inline size_t Stencils::print(const uint8_t* code, TextWriter& out) {
  const auto bits = load<uint64_t>(code);
  for (const Stencil* stencil = bucket(bits); stencil != nullptr; stencil = stencil->next) {
    if ((bits & stencil->mask) != stencil->bits) continue;
    if (const size_t size = fill(*stencil, code, out)) return size;
  }
  return 0;
}

[[gnu::always_inline]] inline uint64_t Stencils::kind_of(const Stencil& stencil,
                                                         const uint8_t* code, size_t size) {
  const auto bits = load<uint64_t>(code);
  const bool has_negative_literal = size != stencil.size && load<int32_t>(&code[stencil.size]) < 0;
  uint64_t kind = 2 * stencil.number + (has_negative_literal ? 1 : 0);
  const auto add = [&](const Hole& hole) __attribute__((always_inline)) {
    kind = kind << 8 | kOperandClasses[hole.kind->code(hole.value(bits))];
  };
#pragma GCC unroll 3
  for (size_t i = 0; i < kUsualHoles; ++i) add(stencil.holes[i]);
  if (!stencil.is_long) return kind << 8 * (kMostHoles - kUsualHoles);
  for (size_t i = kUsualHoles; i < kMostHoles; ++i) add(stencil.holes[i]);
  return kind;
}

[[gnu::always_inline]] inline Stencils::Match Stencils::print_and_classify(const uint8_t* code,
                                                                           TextWriter& out) {
  const auto bits = load<uint64_t>(code);
  for (const Stencil* stencil = bucket(bits); stencil != nullptr; stencil = stencil->next) {
    if ((bits & stencil->mask) != stencil->bits) continue;
    if (const size_t size = fill(*stencil, code, out)) {
      return {size, stencil->form, kind_of(*stencil, code, size)};
    }
  }
  return {};
}

}  // namespace wavesmith
