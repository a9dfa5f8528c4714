// The steps that all parsers of operands share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "isa/named_value.h"
#include "syntax/instruction_parser.h"
#include "syntax/short_number.h"

namespace wavesmith {

/// A short description of a set of processors, such as "gfx908, gfx90a and gfx10 to gfx12".
std::string describe_processors(ProcessorSet set);

struct OperandReader {
  const Target& target;
  ExpressionContext& expressions;
  Cursor& cursor;
  NameScope* names = nullptr;  ///< Null outside a function.

  bool is_symbol(std::string_view name) const;

  const Processor& processor() const { return *target.processor; }

  [[gnu::always_inline]] int64_t integer() const {
    int64_t value = 0;
    return accept_lone_number(cursor, value) ? value : parse_absolute(cursor, expressions);
  }

  /// `what` names it in the error.
  int64_t integer(int64_t least, int64_t greatest, std::string_view what) const;

  /// Takes "name(", if that is what comes next.
  [[gnu::always_inline]] bool accept_call(std::string_view name) const {
    Cursor ahead = cursor;
    if (!ahead.accept_word(name) || !ahead.accept('(')) return false;
    cursor = ahead;
    return true;
  }

  /// Takes a name of the group, or returns null and stays. A name that only other processors have
  /// is an error.
  const NamedValue* accept_name(NameGroup group) const;

  /// As accept_name, but anything else is an error too, which suggests the nearest name.
  const NamedValue& name(NameGroup group, std::string_view what) const;

  /// Of `first` and its namesakes, the one in the group; null if none is.
  const NamedValue* available(const NamedValue* first, NameGroup group) const {
    if (first == nullptr || (first->group == group && first->is_on(processor()))) return first;
    return first->group != group && first->namesake() == nullptr ? nullptr
                                                                 : available_namesake(first, group);
  }

  /// A word that may start with a digit, as 2D does.
  std::string_view peek_word() const {
    return {cursor.position(), identifier_end(cursor.position())};
  }

 private:
  const NamedValue* available_namesake(const NamedValue* first, NameGroup group) const;
};

}  // namespace wavesmith
