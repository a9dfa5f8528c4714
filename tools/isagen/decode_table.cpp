#include "decode_table.h"

#include <algorithm>
#include <bit>

#include "array.h"
#include "isa/decode_index.h"

namespace wavesmith::isagen {
namespace {

struct Pattern {
  size_t form;
  ProcessorSet processors;
  InstructionBits value;
  InstructionBits mask;
  uint32_t opcode_mask;  ///< Within the first word.
  bool true16;

  bool admits(uint32_t word, uint32_t known) const {
    return ((word ^ value.words[0]) & mask.words[0] & known) == 0;
  }

  /// Of two patterns that both match, the one that asks for more is meant.
  int precedence() const {
    return 2 * (std::popcount(mask.words[0]) + std::popcount(mask.words[1])) + (true16 ? 1 : 0);
  }
};

using Patterns = std::vector<const Pattern*>;

Pattern pattern_of(const Forms& forms, size_t index) {
  const Form& form = forms.forms[index];
  const Shape& shape = forms.shapes[form.shape];
  Pattern pattern{index, form.processors, shape.identity, shape.identity_mask};
  InstructionBits opcode_mask;
  shape.opcode.set(opcode_mask, shape.opcode.stored);
  shape.opcode.set(pattern.mask, shape.opcode.stored);
  shape.opcode.set(pattern.value, form.opcode);
  pattern.opcode_mask = static_cast<uint32_t>(opcode_mask.words[0]);
  pattern.true16 = shape.traits.contains("true16");
  return pattern;
}

template <typename Keep>
Patterns filter(const Patterns& patterns, Keep keep) {
  Patterns kept;
  std::ranges::copy_if(patterns, std::back_inserter(kept), keep);
  return kept;
}

class DecodeTable {
 public:
  DecodeTable(const Tables& tables, const Forms& forms) : tables_(tables), forms_(forms) {}

  void add_generation(const Patterns& patterns) {
    for (uint32_t top = 0; top < kDecodePrefixes; ++top) {
      const uint32_t word = top << kDecodePrefixShift;
      add_prefix(word, filter(patterns, [&](auto* each) { return each->admits(word, kTopMask); }));
    }
  }

  size_t add_candidates(const Patterns& patterns) {
    Words list;
    for (const Pattern* pattern : patterns) {
      reject_collisions(*pattern, patterns);
      const uint16_t mask = selector_bytes(pattern->mask.words[0]);
      list.push_back(braced(pattern->form, mask, selector_bytes(pattern->value.words[0]) & mask));
    }
    list.push_back(braced("kNoForm", 0, 0));
    return candidates_.intern(list);
  }

  std::string definitions() const {
    return prefixes_.definition() + slots_.definition() + candidates_.definition();
  }

 private:
  static constexpr uint32_t kTopMask = ~0U << kDecodePrefixShift;
  static constexpr uint32_t kWindowLimit = ~kTopMask & ~0xffU;  // No opcode is mostly lower.

  void add_prefix(uint32_t word, const Patterns& patterns) {
    uint32_t window = 0;
    for (const Pattern* pattern : patterns) window |= pattern->opcode_mask & kWindowLimit;
    const int shift = window == 0 ? 0 : std::countr_zero(window);
    const auto mask = static_cast<uint32_t>(low_mask(std::bit_width(window >> shift)));
    Words slots;
    for (uint32_t slot = 0; slot <= mask; ++slot) {
      const Patterns candidates = filter(patterns, [&](const Pattern* each) {
        return each->admits(word | slot << shift, kTopMask | mask << shift);
      });
      slots.push_back(std::to_string(add_candidates(candidates)));
    }
    prefixes_.add(braced(slots_.intern(slots), mask, shift));
  }

  void reject_collisions(const Pattern& pattern, const Patterns& others) const {
    for (const Pattern* other : others) {
      const Form& form = forms_.forms[pattern.form];
      const Form& rival = forms_.forms[other->form];
      if (form.row != rival.row && (pattern.processors & other->processors) != 0 &&
          pattern.mask == other->mask && pattern.value == other->value) {
        const size_t processor = std::countr_zero(pattern.processors & other->processors);
        tables_.rows[form.row].record.fail("{} has the same bits as {} on {}", form.name,
                                           rival.name, tables_.processors.name(processor));
      }
    }
  }

  const Tables& tables_;
  const Forms& forms_;
  Array prefixes_{"DecodePrefix", "kDecodePrefixTable"};
  Array slots_{"uint16_t", "kDecodeSlots"};
  Array candidates_{"DecodeCandidate", "kDecodeCandidates"};
};

}  // namespace

std::string decode_arrays(const Tables& tables, const Forms& forms) {
  std::vector<Pattern> patterns;
  for (size_t i = 0; i < forms.forms.size(); ++i) {
    const Form& form = forms.forms[i];
    if (form.name == form.spelling && !forms.shapes[form.shape].traits.contains("never_decoded")) {
      patterns.push_back(pattern_of(forms, i));
    }
  }
  std::ranges::stable_sort(patterns, std::greater{}, &Pattern::precedence);
  Patterns firsts;
  Patterns seconds;
  for (const Pattern& pattern : patterns) {
    const bool second = forms.shapes[forms.forms[pattern.form].shape].traits.contains("dual_y");
    (second ? seconds : firsts).push_back(&pattern);
  }

  DecodeTable table(tables, forms);
  table.add_candidates(seconds);  // First, where kSecondHalves expects them.
  for (int generation = kFirstGeneration; generation <= kLastGeneration; ++generation) {
    const ProcessorSet processors = tables.processors.of_generation(generation);
    table.add_generation(
        filter(firsts, [&](auto* each) { return (each->processors & processors) != 0; }));
  }
  return table.definitions();
}

}  // namespace wavesmith::isagen
