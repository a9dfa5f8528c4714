// Assembles or disassembles a single instruction, with no assembler around it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codec/decoder.h"
#include "isa/named_value.h"
#include "support/file.h"
#include "syntax/expression_context.h"
#include "syntax/instruction_parser.h"
#include "syntax/instruction_printer.h"

namespace wavesmith {

/// A processor with features after it: gfx1100+wavefrontsize64.
inline Target target_of(std::string_view configuration) {
  Target target(processor_named(configuration.substr(0, configuration.find('+'))));
  for (size_t at = configuration.find('+'); at != configuration.npos;) {
    const size_t next = configuration.find('+', at + 1);
    target.apply_features(configuration.substr(at, next - at));
    at = next;
  }
  return target;
}

inline std::string hex_of(ByteView bytes) {
  std::string hex;
  for (const uint8_t byte : bytes) hex += strformat("{:02x}", byte);
  return hex;
}

struct OneInstruction : WarningSink {
  OneInstruction(const Target& target, std::string_view text) {
    const InputFile line = InputFile::copy_of("", text);
    Cursor cursor(line.text().data());
    ExpressionContext expressions;
    for (const NameGroup group : {NameGroup::MicrocodeVersion, NameGroup::MicrocodeFlag}) {
      for (const NamedValue& value : named_values(group))
        expressions.assign(expressions.symbol(value.text.view()), {value.code}, nullptr);
    }
    MnemonicTable mnemonics;
    try {
      parse_instruction({target, expressions, *this, mnemonics}, cursor.take_identifier(), cursor,
                        parsed);
      hex = hex_of(parsed.instruction.bytes());
    } catch (const SourceError& fault) {
      error = fault.what();
      column = static_cast<size_t>(fault.where() - line.text().data()) + 1;
    }
  }

  void warn(const char* /*where*/, std::string message) override { warning = std::move(message); }

  ParsedInstruction parsed;
  std::string hex;  ///< Empty after an error.
  std::string error;
  size_t column = 0;
  std::string warning;
};

/// Empty unless the bytes are exactly one instruction.
inline std::string text_of(const Target& target, std::string_view hex,
                           Spelling spelling = Spelling::Exact) {
  Bytes bytes;
  for (size_t at = 0; at < hex.size(); at += 2) {
    bytes.push_back(std::stoi(std::string(hex.substr(at, 2)), nullptr, 16));
  }
  Instruction instruction;
  if (!decode(target, bytes, instruction) || instruction.size != bytes.size()) return "";
  return instruction_text(target, instruction, {}, spelling);
}

}  // namespace wavesmith
