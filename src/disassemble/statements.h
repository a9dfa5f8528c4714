// The spelling of single statements and expressions.
#pragma once

#include "disassemble/outline.h"
#include "disassemble/text_stream.h"

namespace wavesmith::disassemble {

/// Starts a comment about something that an edit may break.
inline constexpr std::string_view kCaution = "; caution: ";

/// Where an expression stands. The same text means different relocations in the two.
enum class Use : uint8_t { Operand, Data };

struct ExpressionNames {
  std::string target;
  std::string anchor;  ///< If empty, the distance from the anchor is written as a number.
};

/// The expression for a reference at `offset`, in a statement that begins at `statement`. Empty if
/// there is none for this use.
std::string expression_for(const Reference& reference, const ExpressionNames& names,
                           uint64_t statement, uint64_t offset, Use use);

/// `.reloc`, for a relocation `lead` bytes from here.
void write_relocation(const Outline& outline, const elf::Relocation& relocation, uint64_t lead,
                      TextStream& out);

void write_binding(const Outline& outline, const elf::Symbol& symbol, TextStream& out);

/// Binding, visibility, type and true name.
void write_attributes(const Outline& outline, const elf::Symbol& symbol, TextStream& out);

/// Lines of .long, .byte and .zero. `offset` is that of the bytes in their section.
void write_bytes(ByteView bytes, uint64_t offset, TextStream& out);

void write_strings(ByteView bytes, TextStream& out);

/// Each line of the text as a comment.
void write_commented(std::string_view text, TextStream& out);

}  // namespace wavesmith::disassemble
