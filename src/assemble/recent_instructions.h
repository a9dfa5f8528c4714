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
  /// The one place where a line can be.
  struct Place {
    uint16_t index = 0;
    uint16_t tag = 0;  ///< More bits of the line's hash.
    bool exists = false;
  };

  /// There is none for a line that is not worth keeping.
  Place place_for(const Target& target, std::string_view line) {
    if (!target_ || !target.encodes_like(*target_)) [[unlikely]] {
      if (++lines_without_table_ < kSlots) return {};  // A short source is faster without.
      start_again(target);
    }
    if (line.size() > kLongestLine) return {};
    const uint64_t hash = NameKey::of_padded(line).hash();
    return {static_cast<uint16_t>(hash % kSlots), static_cast<uint16_t>(hash / kSlots), true};
  }

  /// False, and changes nothing, if the place holds another line.
  bool recall(Place place, std::string_view line, ParsedInstruction& parsed) const {
    if (!place.exists || tags_[place.index] != place.tag) return false;
    const Slot& slot = slots_[place.index];
    if (line != std::string_view(slot.text.data(), slot.length)) return false;
    parsed.instruction = slot.instruction;
    parsed.registers = slot.registers;
    return true;
  }

  void keep(Place place, std::string_view line, const ParsedInstruction& parsed) {
    if (!place.exists) return;
    tags_[place.index] = place.tag;
    Slot& slot = slots_[place.index];
    slot.instruction = parsed.instruction;
    slot.registers = parsed.registers;
    slot.length = static_cast<uint8_t>(line.size());
    std::memcpy(slot.text.data(), line.data(), line.size());
  }

 private:
  static constexpr size_t kSlots = 2048;
  static constexpr size_t kLongestLine = 71;

  struct Slot {
    Instruction instruction;
    RegisterCounts registers;
    uint8_t length = 0;
    std::array<char, kLongestLine> text;
  };

  void start_again(const Target& target) {
    lines_without_table_ = 0;
    tags_.assign(kSlots, 0);
    slots_.assign(kSlots, {});
    target_ = target;
  }

  std::optional<Target> target_;
  size_t lines_without_table_ = 0;
  /// Apart from the slots, since these stay in the cache and spare a new line the wait for one.
  std::vector<uint16_t> tags_;
  std::vector<Slot> slots_;
};

}  // namespace wavesmith::assemble
