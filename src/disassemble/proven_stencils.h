// Prints instructions that need no proofreading, because one of their kind has passed it.
//
// Two instructions are of one kind if they fill the same stencil with the same classes of operand.
// The parser then takes the same path through both, and only the rules between operands, such as
// that of the constant bus, can tell them apart. Those are checked for every instruction that
// they apply to.
#pragma once

#include <optional>
#include <vector>

#include "disassemble/text_stream.h"
#include "syntax/stencils.h"

namespace wavesmith::disassemble {

class ProvenStencils {
 public:
  explicit ProvenStencils(const Target& target) : stencils_(target, Spelling::Exact) {}

  const Target& target() const { return stencils_.target(); }

  struct Run {
    size_t size = 0;             ///< In bytes of code.
    const Form* last = nullptr;  ///< Null if nothing was printed.
  };

  /// Writes a line for each instruction at the start of `code`, up to the first that is of no
  /// proven kind or does not end within `limit` bytes.
  Run write_lines(ByteView code, size_t limit, TextStream& out);

  /// For an instruction whose text is known to give its bytes.
  void learn(const Instruction& instruction);

 private:
  struct ProvenKind {
    uint64_t kind = Stencils::kNoKind;
    uint8_t scalar_sources = 0;  ///< At least as many as use the constant bus.
    bool may_break_rules = false;
  };

  ProvenKind& slot_for(uint64_t kind);
  void add(const ProvenKind& proven);
  bool is_proven(const Stencils::Match& match, const uint8_t* code);

  Stencils stencils_;
  std::vector<ProvenKind> kinds_ = std::vector<ProvenKind>(256);  ///< An open hash table.
  size_t count_ = 0;
};

}  // namespace wavesmith::disassemble
