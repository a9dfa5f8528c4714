// Compilers repeat themselves: about half of their instructions are, letter for letter, one that
// came a little earlier. This keeps the bits of recent lines that depend on nothing but their text.
#pragma once

#include <array>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#include "support/name_table.h"
#include "syntax/instruction_parser.h"

namespace wavesmith::assemble {

class RecentInstructions {
 public:
  class Slot {
   public:
    static constexpr size_t kLongestLine = 71;

    /// False, and changes nothing, if the slot holds another line.
    bool recall(std::string_view line, ParsedInstruction& parsed) const {
      if (line != std::string_view(text_.data(), length_)) return false;
      parsed.instruction = instruction_;
      parsed.registers = registers_;
      return true;
    }

    void keep(std::string_view line, const ParsedInstruction& parsed) {
      instruction_ = parsed.instruction;
      registers_ = parsed.registers;
      length_ = static_cast<uint8_t>(line.size());
      std::memcpy(text_.data(), line.data(), line.size());
    }

   private:
    Instruction instruction_;
    RegisterCounts registers_;
    uint8_t length_ = 0;
    std::array<char, kLongestLine> text_;
  };

  /// The one place where this line of source can be; null if it is not worth keeping.
  Slot* slot_for(const Target& target, std::string_view line) {
    if (!target_ || !target.encodes_like(*target_)) [[unlikely]] {
      if (++lines_without_table_ < kSlots) return nullptr;  // A short source is faster without.
      lines_without_table_ = 0;
      slots_.assign(kSlots, {});
      target_ = target;
    }
    return line.size() > Slot::kLongestLine ? nullptr
                                            : &slots_[NameKey::of_padded(line).hash() % kSlots];
  }

 private:
  static constexpr size_t kSlots = 2048;

  std::optional<Target> target_;
  size_t lines_without_table_ = 0;
  std::vector<Slot> slots_;
};

}  // namespace wavesmith::assemble
