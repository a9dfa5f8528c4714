// The forms of the instructions, as isagen works them out from isa/families/. A form is one
// instruction in one encoding, on the processors where it looks the same.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "generated/vocabulary.h"
#include "isa/field_bits.h"
#include "isa/processor.h"
#include "support/text_writer.h"

namespace wavesmith {

/// One value for each row of the tables, named as the row is: see generated/opcodes.h.
enum class Opcode : uint16_t;

/// How a constant is read for an operand.
enum class ValueType : uint8_t {
  I16,
  F16,
  Bf16,
  I16Pair,
  F16Pair,
  F16Splat,
  Bf16Pair,
  I32,
  F32,
  I64,
  F64
};

/// What follows a mnemonic to choose among its encodings.
enum class Suffix : uint8_t { None, E32, E64, Sdwa, Dpp, E64Dpp };

template <typename... Names>
constexpr uint64_t set_of(Names... names) {
  return ((uint64_t{1} << static_cast<unsigned>(names)) | ...);
}

/// A positional operand or a modifier.
struct Operand {
  FieldBits bits;
  uint64_t flags;
  Field field;
  OperandKind kind;
  ValueType type;
  SizeRule size_rule;
  NameGroup names;
  uint8_t dwords;
  uint8_t neg_bit;  ///< These four mean something only with the flag of the same name.
  uint8_t abs_bit;
  uint8_t sext_bit;
  uint8_t half_bit;
  uint8_t preset;  ///< The value of a modifier that is not given.

  /// True if it has any of them.
  template <typename... Flags>
  bool is(Flags... any) const {
    return (flags & set_of(any...)) != 0;
  }
};

struct Encoding {
  using Head = std::array<uint64_t, 2>;

  Head blank;          ///< The bits before the opcode and operands are written.
  Head identity;       ///< What the bits under `identity_mask` are in every such instruction.
  Head identity_mask;  ///< Without the opcode.
  FieldBits opcode;

  bool identifies(const InstructionBits& bits) const {
    return (((bits.words[0] ^ identity[0]) & identity_mask[0]) |
            ((bits.words[1] ^ identity[1]) & identity_mask[1])) == 0;
  }
};

/// All that forms share when they differ only in name and opcode.
struct Shape {
  uint64_t traits;
  uint16_t first_operand;
  uint16_t encoding_index;
  uint8_t positional_count;
  uint8_t operand_count;  ///< With the modifiers.
  uint8_t size;           ///< In bytes, without a literal or further address words.
  Suffix suffix;
  uint8_t implicit_reads;
  uint8_t implicit_writes;
  uint8_t passes;  ///< Of a matrix instruction.

  /// True if it has any of them.
  template <typename... Traits>
  bool is(Traits... any) const {
    return (traits & set_of(any...)) != 0;
  }

  bool reads(ImplicitRegister which) const { return (implicit_reads & set_of(which)) != 0; }
  bool writes(ImplicitRegister which) const { return (implicit_writes & set_of(which)) != 0; }

  const Encoding& encoding() const;
  std::span<const Operand> operands() const;
  std::span<const Operand> positional() const { return operands().first(positional_count); }
  std::span<const Operand> modifiers() const { return operands().subspan(positional_count); }

  /// Null if there is no such operand or modifier.
  const Operand* find(Field field) const {
    for (const Operand& operand : operands()) {
      if (operand.field == field) return &operand;
    }
    return nullptr;
  }
};

using MnemonicText = PaddedText<44>;

struct Form {
  ProcessorSet processors;
  uint16_t shape_index;
  uint16_t name_index;
  uint16_t number;  ///< The value of the opcode field.
  Opcode opcode;

  bool is_on(const Processor& processor) const { return (processors & processor.bit()) != 0; }
  const Shape& shape() const;
  const MnemonicText& name() const;
};

/// A name or an alias, without a suffix.
struct Mnemonic {
  MnemonicText text;
  uint16_t first_form;
  uint16_t form_count;

  /// On all processors, in the order in which an assembler prefers them.
  std::span<const Form> forms() const;
};

std::span<const Mnemonic> mnemonics();

/// Null if no processor has it. The name is in lower case.
const Mnemonic* find_mnemonic(std::string_view name);

/// Every name that the row has on any processor, as places in `mnemonics()`.
std::span<const uint16_t> mnemonics_of(Opcode opcode);

struct DecodeCandidate;

/// The forms that an instruction with this first word may have, up to kNoForm.
const DecodeCandidate* decode_candidates(const Processor& processor, uint32_t first_word);

/// Likewise, for the Y half of a dual instruction.
const DecodeCandidate* second_half_candidates();

// NOLINTBEGIN(readability-identifier-naming): constants, which the linter sees no value for.
namespace tables {
extern const Operand kOperands[];
extern const Encoding kEncodings[];
extern const Shape kShapes[];
extern const Form kForms[];
extern const Mnemonic kMnemonics[];
}  // namespace tables
// NOLINTEND(readability-identifier-naming)

inline const Encoding& Shape::encoding() const { return tables::kEncodings[encoding_index]; }
inline std::span<const Operand> Shape::operands() const {
  return {&tables::kOperands[first_operand], operand_count};
}
inline const Shape& Form::shape() const { return tables::kShapes[shape_index]; }
inline const MnemonicText& Form::name() const { return tables::kMnemonics[name_index].text; }
inline std::span<const Form> Mnemonic::forms() const {
  return {&tables::kForms[first_form], form_count};
}

}  // namespace wavesmith
