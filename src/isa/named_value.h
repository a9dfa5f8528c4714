// The names of isa/symbols.isa: special registers, modifiers, hwreg and message names, formats.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "generated/vocabulary.h"
#include "isa/processor.h"
#include "support/text_writer.h"

namespace wavesmith {

struct NamedValue {
  PaddedText<40> text;
  ProcessorSet processors;
  uint16_t code;
  uint16_t to_namesake;  ///< How far on the next value of the same name is; zero if none.
  uint8_t first;         ///< The range of the number that follows the name, if one does.
  uint8_t last;
  NameGroup group;

  bool is_on(const Processor& processor) const { return (processors & processor.bit()) != 0; }
  bool is_numbered() const { return first <= last; }
  bool takes(int64_t number) const { return number >= first && number <= last; }
  unsigned code_for(int64_t number) const { return code + static_cast<unsigned>(number) - first; }
  unsigned number_for(unsigned its_code) const { return its_code - code + first; }

  const NamedValue* namesake() const { return to_namesake == 0 ? nullptr : this + to_namesake; }
};

/// The first value of this name, in any group and on any processor; null if there is none.
const NamedValue* find_named(std::string_view name);

/// The same, and faster, for a name that lies in source text.
const NamedValue* find_spelled(std::string_view name);

/// Of `first` and its namesakes, the one in this group that the processor has.
const NamedValue* namesake_in(const NamedValue* first, NameGroup group, const Processor& processor);

std::span<const NamedValue> named_values(NameGroup group);

const PaddedText<40>& modifier_name(Field field);

/// The name to print for a code; null if it has none on this processor.
const NamedValue* name_of(NameGroup group, unsigned code, const Processor& processor);

}  // namespace wavesmith
