// A shortcut through decoding and printing. Once register numbers are set aside, a program has few
// distinct instructions. The first of each is printed in full and kept as a stencil: its text, with
// holes for the registers. The others only fill the holes.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "isa/decode_index.h"
#include "syntax/instruction_printer.h"

namespace wavesmith {

/// Gives the same text as `decode` and then `print_instruction`.
class Stencils {
 public:
  explicit Stencils(const Target& target, Spelling spelling = Spelling::Llvm);
  Stencils(const Stencils&) = delete;
  Stencils& operator=(const Stencils&) = delete;

  const Target& target() const { return target_; }

  /// Two words and a literal.
  static constexpr size_t kBytesRead = 12;

  /// The most that `print` writes.
  static constexpr size_t kLongestText = 256;

  static constexpr uint64_t kNoKind = 0;

  struct Match {
    /// Names the stencil, the class of what fills each hole, and the sign of any literal.
    uint64_t kind = kNoKind;
    uint32_t size = 0;
    uint16_t stencil = 0;
  };

  const Form& form_of(const Match& match) const { return *stencils_[match.stencil].form; }

  /// Some code, with the first stencil to try at each of its words. These are all looked up at
  /// once, so that no search waits for the size of the instruction before it.
  class Block {
   public:
    static constexpr size_t kMostWords = 32;

    /// Instructions may start in this many bytes.
    size_t size() const { return size_; }

   private:
    friend Stencils;

    const uint8_t* code_;
    size_t size_;
    std::array<uint16_t, kMostWords> first_;
  };

  /// Of the instructions that start within `size` bytes, or as many as it holds. kBytesRead must be
  /// readable from each of their starts.
  Block look_up(const uint8_t* code, size_t size);

  /// Prints the instruction at an offset in the block. If no stencil fits, it prints nothing and
  /// the size is zero.
  Match print(const Block& block, size_t offset, TextWriter& out);

  /// The same, for a lone instruction.
  Match print(const uint8_t* code, TextWriter& out) { return print(look_up(code, 1), 0, out); }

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
    bool literals;

    bool operator==(const Filling&) const = default;
    bool admits(const Processor& processor, unsigned code) const;
  };

  /// What goes into a hole for one value of its bits.
  struct Filler {
    PaddedText<15> text;
    uint8_t operand_class = 0;  ///< Shared by all codes that the parser treats alike.
  };

  // These stand in place of the size of a filler's text.
  static constexpr uint8_t kLiteralFollows = 0x80;
  static constexpr uint8_t kNotSpelt = 0x81;

  /// What the bits of a hole stand for. Holes of one kind share their fillers.
  struct HoleKind {
    uint16_t base;  ///< The code when the bits are zero.
    uint16_t mask;
    uint8_t at;  ///< The place of the bits in the code.
    uint8_t dwords;
    Filling filling;

    bool operator==(const HoleKind&) const = default;
    unsigned code(unsigned value) const { return value << at ^ base; }
  };

  /// A kind has a filler for each value of its bits, which is spelt when first met.
  struct KnownKind {
    HoleKind kind;
    uint32_t first_filler;
  };

  /// One that is not in use has no bits, and the first filler, which is empty.
  struct Hole {
    PaddedText<16> after;  ///< Up to the next hole. After the last, what follows if it is short.
    uint32_t first_filler = 0;
    uint16_t mask = 0;
    uint8_t shift = 0;
    ValueType type{};

    uint32_t filler(uint64_t bits) const { return first_filler + (bits >> shift & mask); }
  };

  static constexpr uint16_t kNoStencil = 0;
  static constexpr size_t kCacheLine = 64;

  /// All that a usual instruction needs lies in the first two lines of the cache.
  struct alignas(kCacheLine) Stencil {
    uint64_t mask;  ///< All of the instruction but the holes.
    uint64_t bits;
    uint16_t next;
    uint8_t size;
    bool is_long;  ///< It has more than the usual holes, or a tail.
    PaddedText<32> head;
    std::array<Hole, kMostHoles> holes;
    PaddedText<48> tail;
    const Form* form;
  };
  static_assert(sizeof Stencil::head + kMostHoles * (sizeof(Filler) + sizeof Hole::after) +
                    sizeof Stencil::tail <=
                kLongestText);

  static size_t prefix_of(uint64_t bits) {
    return static_cast<uint32_t>(bits) >> kDecodePrefixShift;
  }
  uint16_t& bucket(uint64_t bits);
  Match fill(uint16_t number, const uint8_t* code, TextWriter& out);
  template <size_t First, size_t Count>
  bool fill_holes(const Stencil& stencil, const uint8_t* code, Match& match, TextWriter& out);
  const Filler* unusual_filler(const Hole& hole, uint32_t index, uint32_t literal);
  void spell(const Hole& hole, uint32_t index);
  uint32_t first_filler(const HoleKind& kind);
  bool has_stencil(const Instruction& instruction);
  bool make_hole(const Instruction& instruction, const Operand& operand, Hole& hole);
  std::string_view find_hole(const Instruction& instruction, const Operand& operand,
                             std::string_view text, Hole& hole);
  bool cut(const Instruction& instruction, std::string_view text, const OperandTexts& operands,
           Stencil& stencil);

  Target target_;
  Spelling spelling_;
  std::vector<Filler> fillers_;
  Filler literal_;  ///< Of the instruction that is being printed.
  std::vector<KnownKind> kinds_;
  std::vector<Stencil> stencils_;  ///< The first stands for none.
  /// For each prefix of an instruction, the bits that no stencil has a hole in.
  std::array<uint64_t, kDecodePrefixes> hashed_bits_;
  std::array<uint16_t, size_t{1} << kBucketBits> buckets_{};
};

[[gnu::always_inline]] inline uint16_t& Stencils::bucket(uint64_t bits) {
  constexpr uint64_t kScatter = 0x9e3779b97f4a7c15;
  return buckets_[(bits & hashed_bits_[prefix_of(bits)]) * kScatter >> (64 - kBucketBits)];
}

[[gnu::always_inline]] inline Stencils::Block Stencils::look_up(const uint8_t* code, size_t size) {
  Block block;
  block.code_ = code;
  block.size_ = std::min(size, Block::kMostWords * sizeof(uint32_t));
  for (size_t word = 0; word * sizeof(uint32_t) < block.size_; ++word) {
    block.first_[word] = bucket(load<uint64_t>(code + word * sizeof(uint32_t)));
  }
  return block;
}

/// Finds all the fillers before it writes any, and adds their classes and any literal to the match.
template <size_t First, size_t Count>
[[gnu::always_inline]] inline bool Stencils::fill_holes(const Stencil& stencil, const uint8_t* code,
                                                        Match& match, TextWriter& out) {
  const auto bits = load<uint64_t>(code);
  const Hole* const holes = &stencil.holes[First];
  std::array<const Filler*, Count> fillers;
  std::array<size_t, Count> sizes;
  std::array<size_t, Count> afters;
#pragma GCC unroll 3
  for (size_t i = 0; i < Count; ++i) {
    fillers[i] = &fillers_[holes[i].filler(bits)];
    sizes[i] = fillers[i]->text.size;
    afters[i] = holes[i].after.size;
    if (sizes[i] >= kLiteralFollows) [[unlikely]] {
      const auto literal = load<uint32_t>(&code[stencil.size]);
      fillers[i] = unusual_filler(holes[i], holes[i].filler(bits), literal);
      if (fillers[i] == nullptr) return false;
      sizes[i] = fillers[i]->text.size;
      if (fillers[i] == &literal_) match.size = stencil.size + sizeof literal;
    }
    match.kind = match.kind << 8 | fillers[i]->operand_class;
  }
  if (First == 0) out.put(stencil.head);
#pragma GCC unroll 3
  for (size_t i = 0; i < Count; ++i) {
    store(out.end(), *fillers[i]);
    store(out.end() + sizes[i], holes[i].after);
    out.rewind(out.end() + sizes[i] + afters[i]);
  }
  return true;
}

[[gnu::always_inline]] inline Stencils::Match Stencils::fill(uint16_t number, const uint8_t* code,
                                                             TextWriter& writer) {
  const Stencil& stencil = stencils_[number];
  Match match{.kind = number, .size = stencil.size, .stencil = number};
  TextWriter out = writer;
  // Their number cannot be predicted, so the usual holes are filled even if they are empty.
  if (!fill_holes<0, kUsualHoles>(stencil, code, match, out)) return {};
  if (stencil.is_long) {
    if (!fill_holes<kUsualHoles, kMostHoles - kUsualHoles>(stencil, code, match, out)) return {};
    out.put(stencil.tail);
  } else {
    match.kind <<= 8 * (kMostHoles - kUsualHoles);
  }
  writer = out;
  return match;
}

[[gnu::always_inline]] inline Stencils::Match Stencils::print(const Block& block, size_t offset,
                                                              TextWriter& out) {
  const uint8_t* const code = block.code_ + offset;
  const auto bits = load<uint64_t>(code);
  for (uint16_t number = block.first_[offset / sizeof(uint32_t)]; number != kNoStencil;
       number = stencils_[number].next) {
    if ((bits & stencils_[number].mask) != stencils_[number].bits) continue;
    if (const Match match = fill(number, code, out); match.size != 0) return match;
  }
  return {};
}

}  // namespace wavesmith
