// The words of a text, and the blocks that they form, as far as the text alone tells. Nothing is
// expanded or evaluated, so this also covers dead branches, unused macros and half-typed lines.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "lsp/text.h"

namespace wavesmith::lsp {

inline constexpr uint32_t kNone = UINT32_MAX;

enum class TokenKind : uint8_t {
  Comment,
  String,
  Path,  ///< What an include names, without its quotes.
  Number,
  Register,
  Head,     ///< The first word of a statement: a mnemonic, a directive or a macro's name.
  Keyword,  ///< A modifier, a counter, or the key of a block.
  Name,
  MetadataName,   ///< The value of a key such as .symbol. It can only stand for a kernel.
  NumericLabel,   ///< 1:, 1b or 1f.
  Parameter,      ///< Of a macro or an .irp, without its backslash.
  NamedArgument,  ///< The NAME of NAME=VALUE in a macro call.
  Fragment,       ///< Part of a word that a macro pastes together.
};

/// What a token defines.
enum class Definition : uint8_t {
  None,
  Label,
  Function,
  Constant,
  Object,
  Macro,
  CMacro,
  Parameter,
  // These two belong to their .function.
  Register,
  Storage,
};

struct Token {
  Range range() const { return {{line, column}, {line, column + size}}; }

  uint32_t line;
  uint32_t column;
  uint32_t size;
  uint32_t block;  ///< The innermost around it, or kNone.
  TokenKind kind;
  Definition defines = Definition::None;
};

enum class BlockKind : uint8_t {
  Macro,
  Function,
  Repeat,
  Conditional,
  Descriptor,
  KernelCode,
  Metadata
};

struct Block {
  BlockKind kind;
  uint32_t first_line;
  uint32_t last_line;  ///< That of the text, if nothing ends the block.
  uint32_t head;       ///< The token that opens it.
  uint32_t parent;
  std::map<std::string_view, uint32_t> parameters;  ///< Their tokens.
};

struct Index {
  explicit Index(const Text& text);

  std::string_view spelling(const Token& token) const { return text.spelling(token.range()); }

  /// Only registers are. A function may declare a tuple `a` or `acc`, so those count as names.
  bool is_subscripted(const Token& token) const;

  std::span<const Token> on_line(uint32_t line) const;

  /// The one that holds the position, or else ends there; null if there is none.
  const Token* token_at(Position position) const;

  /// The first word of the statement that a position is in; null if none starts before it.
  const Token* head_before(Position position) const;

  /// The innermost that holds the line, or kNone.
  uint32_t block_at(uint32_t line) const;

  /// `block` or the nearest around it that is of this kind; or kNone.
  uint32_t enclosing(uint32_t block, BlockKind kind) const;

  /// The definition of a parameter that is visible in a block; null if there is none.
  const Token* parameter(uint32_t block, std::string_view name) const;

  const Text& text;
  std::vector<Token> tokens;
  std::vector<Block> blocks;          ///< In the order of their first lines.
  std::vector<uint32_t> definitions;  ///< These two list tokens.
  std::vector<uint32_t> paths;
};

/// True for v12, s3, vcc, exec_lo and their like.
bool is_register_name(std::string_view word);

}  // namespace wavesmith::lsp
