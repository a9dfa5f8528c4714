// Sources repeat themselves: about half of a compiler's instructions are, letter for letter, one
// that came a little earlier, and macros make the same lines again and again. This keeps the bits
// of recent lines, with the values of the constants that they name.
#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "assemble/line_scan.h"
#include "syntax/expression_context.h"
#include "syntax/instruction_parser.h"

namespace wavesmith::assemble {

class RecentInstructions {
 public:
  /// From a statement's first word to the end of its line, and the set where that can be.
  struct Key {
    std::string_view text;
    uint16_t index = 0;
    uint16_t tag = 0;  ///< More bits of its hash. Zero for a line that is not worth keeping.
  };

  /// `macros` counts those defined so far, since one may take a mnemonic's name.
  [[gnu::always_inline]] Key line_at(const char* start, const Target& target, uint64_t macros) {
    if (!target_ || !target.encodes_like(*target_) || macros != macros_) [[unlikely]] {
      if (++lines_without_table_ < kShortSource) return {};
      start_again(target, macros);
    }
    const std::string_view text(start, newline_from(start));
    if (text.size() > kLongestLine) return {};
    const uint64_t hash = hash_of_padded(text);
    return {text, static_cast<uint16_t>(hash % kSets), static_cast<uint16_t>(hash / kSets | 1)};
  }

  /// False, and changes nothing, if the line is not kept or one of its constants has changed.
  [[gnu::always_inline]] bool recall(const Key& line, ParsedInstruction& parsed) const {
    if (line.tag == 0) return false;
    const Set& set = sets_[line.index];
    const Slot slot = set[set[1].tag == line.tag ? 1 : 0];
    if (slot.tag != line.tag) return false;
    const char* record = log_.get() + slot.start * kAlignment;
    const auto head = load<Head>(record);
    const char* text = record + kTextOffset;
    if (head.length != line.text.size() || !same_padded(text, line.text.data(), line.text.size())) {
      return false;
    }
    for (size_t i = 0; i < head.constants; ++i) {
      const char* constant = text + head.length + i * sizeof(ConstantRead);
      if (!load<ConstantRead>(constant).still_holds()) return false;
    }
    // Copied whole and directly: a copy by members would be read back across their seams, which
    // stalls.
    std::memcpy(&parsed.instruction, record + sizeof head, sizeof(Instruction));
    parsed.registers = head.registers;
    return true;
  }

  void keep(const Key& line, const ParsedInstruction& parsed,
            std::span<const ConstantRead> constants) {
    const size_t size = kTextOffset + line.text.size() + constants.size_bytes();
    if (used_ + size > kLogSize) forget();
    auto& [newer, older] = sets_[line.index];
    if (newer.tag != line.tag) older = newer;
    newer = {line.tag, static_cast<uint16_t>(used_ / kAlignment)};
    char* next = log_.get() + used_;
    new (next) Head{parsed.registers, static_cast<uint8_t>(line.text.size()),
                    static_cast<uint8_t>(constants.size())};
    store(next + sizeof(Head), parsed.instruction);
    next += kTextOffset;
    std::memcpy(next, line.text.data(), kSourcePadding);
    if (line.text.size() > kSourcePadding) std::memcpy(next, line.text.data(), line.text.size());
    next += line.text.size();
    for (const ConstantRead& constant : constants) {
      store(next, constant);
      next += sizeof constant;
    }
    used_ += (size + kAlignment - 1) / kAlignment * kAlignment;
  }

  /// For when a line has come to mean something else.
  void forget() {
    if (log_) sets_.assign(kSets, {});
    used_ = 0;
  }

 private:
  static constexpr size_t kShortSource = 512;  ///< In lines. Such a source is faster without.
  static constexpr size_t kSets = 4096;
  static constexpr size_t kLongestLine = UINT8_MAX;
  static constexpr size_t kAlignment = 8;
  static constexpr size_t kLogSize = kAlignment << 16;

  /// Small, so that they stay in the cache and spare a new line the wait for the log.
  struct Slot {
    uint16_t tag = 0;
    uint16_t start = 0;
  };

  /// With one slot, two lines of a loop could drive each other out on every turn.
  using Set = std::array<Slot, 2>;

  /// In the log, the instruction, the text and the constants follow it.
  struct Head {
    RegisterCounts registers;
    uint8_t length;
    uint8_t constants;
  };
  static constexpr size_t kTextOffset = sizeof(Head) + sizeof(Instruction);

  void start_again(const Target& target, uint64_t macros) {
    macros_ = macros;
    lines_without_table_ = 0;
    if (!log_) log_ = std::make_unique_for_overwrite<char[]>(kLogSize + kSourcePadding);
    target_ = target;
    forget();
  }

  std::optional<Target> target_;
  uint64_t macros_ = 0;
  size_t lines_without_table_ = 0;
  std::vector<Set> sets_;
  std::unique_ptr<char[]> log_;
  size_t used_ = 0;
};

}  // namespace wavesmith::assemble
