#include "syntax/modifier_parser.h"

#include <algorithm>

#include "syntax/symbolic/symbolic.h"

namespace wavesmith {
namespace {

ModifierArgument& add(Arguments& arguments, Field field, const char* where) {
  if (arguments.modifiers.full()) fail_at(where, "too many modifiers");
  return arguments.modifiers.add() = {.field = field, .where = where};
}

int64_t parse_bit_list(const OperandReader& reader) {
  constexpr int kLongestList = 4;
  reader.cursor.expect('[');
  int64_t bits = 0;
  int count = 0;
  do {
    bits |= reader.integer(0, 1, "an element") << count;
  } while (++count < kLongestList && reader.cursor.accept(','));
  reader.cursor.expect(']');
  return bits;
}

/// The form decides which group the name must be of.
void parse_choice(const OperandReader& reader, ModifierArgument& modifier) {
  const std::string_view word = reader.peek_word();
  modifier.name = find_spelled(word);
  if (modifier.name != nullptr) {
    reader.cursor.advance(word.size());
  } else {
    modifier.value = reader.integer();
  }
}

int64_t parse_output_scale(const OperandReader& reader, const NamedValue* keyword) {
  const char* where = reader.cursor.position();
  const int64_t factor = reader.integer();
  for (; keyword != nullptr; keyword = keyword->namesake()) {
    if (keyword->takes(factor)) return keyword->code;
  }
  fail_at(where, "a result can be scaled by mul:2, mul:4 or div:2");
}

/// dfmt:N and nfmt:N each give a part of the format.
void parse_format_part(const OperandReader& reader, const NamedValue& keyword, Arguments& arguments,
                       const char* where) {
  auto* format = std::ranges::find(arguments.modifiers, Field::Format, &ModifierArgument::field);
  if (format == arguments.modifiers.end())
    add(arguments, Field::Format, where).value = kDefaultBufferFormat;
  const BitField part = keyword.code == 0 ? kDataFormat : kNumberFormat;
  const int64_t value = reader.integer(0, static_cast<int64_t>(part.max()), keyword.text.view());
  format->value = static_cast<int64_t>(part.with(format->value, value));
}

/// What follows the colon of a modifier that is named for its field.
void parse_value(const OperandReader& reader, NameGroup group, ModifierArgument& modifier) {
  switch (group) {
    case NameGroup::ChoiceModifier:
    case NameGroup::CacheHintModifier: parse_choice(reader, modifier); break;
    case NameGroup::BitListModifier: modifier.value = parse_bit_list(reader); break;
    case NameGroup::LaneListModifier: modifier.value = parse_lane_list(reader); break;
    case NameGroup::BufferFormatModifier: modifier.value = parse_buffer_format(reader); break;
    case NameGroup::BoundControlModifier:
      // bound_ctrl:0 is how old sources ask for zeros from absent lanes, and so it sets the bit
      // too.
      modifier.value =
          reader.integer(0, 1, "bound_ctrl") != 0 || !reader.target.has(Feature::Gfx11) ? 1 : 0;
      break;
    default:
      modifier.value = modifier.field == Field::Offset ? parse_swizzle(reader) : reader.integer();
  }
}

bool takes_value(NameGroup group) {
  using enum NameGroup;
  return group == DecimalModifier || group == HexModifier || group == TruthTableModifier ||
         group == BooleanModifier || group == BitListModifier || group == ChoiceModifier ||
         group == CacheHintModifier || group == LaneListModifier || group == BufferFormatModifier ||
         group == BoundControlModifier || group == ScaleFactor || group == FormatPart;
}

}  // namespace

const NamedValue* find_switch(std::string_view word, const NamedValue* named) {
  if (named == nullptr && word.starts_with("no")) named = find_named(word.substr(2));
  return named != nullptr && named->group == NameGroup::SwitchModifier ? named : nullptr;
}

void parse_switch(const OperandReader& reader, const NamedValue& keyword, Arguments& arguments) {
  const std::string_view word = reader.cursor.take_identifier();
  add(arguments, static_cast<Field>(keyword.code), word.data()).value =
      word.size() == keyword.text.size ? 1 : 0;
}

bool accept_modifier(const OperandReader& reader, const NamedValue* named, Arguments& arguments) {
  Cursor& cursor = reader.cursor;
  const char* where = cursor.position();
  if (named->group == NameGroup::DppPattern) {
    const NamedValue& pattern = reader.name(NameGroup::DppPattern, "a DPP pattern");
    add(arguments, Field::DppCtrl, where).value = parse_dpp_control(reader, pattern);
    return true;
  }
  Cursor ahead(where + named->text.size);
  if (!takes_value(named->group) || !ahead.accept(':')) return false;
  reader.available(named, named->group);
  cursor = ahead;
  if (named->group == NameGroup::ScaleFactor) {
    add(arguments, Field::Omod, where).value = parse_output_scale(reader, named);
  } else if (named->group == NameGroup::FormatPart) {
    parse_format_part(reader, *named, arguments, where);
  } else {
    parse_value(reader, named->group, add(arguments, static_cast<Field>(named->code), where));
  }
  return true;
}

void check_bypass(const Arguments& arguments) {
  const auto name_given = [&](Field field) {
    const auto* found = std::ranges::find(arguments.modifiers, field, &ModifierArgument::field);
    return found == arguments.modifiers.end() ? nullptr : found->name;
  };
  const NamedValue* hint = name_given(Field::Th);
  if (hint == nullptr || hint->code != kBypassHint) return;
  const NamedValue* scope = name_given(Field::Scope);
  const bool is_system = scope != nullptr && scope->code == kSystemScope;
  if (is_system == hint->text.view().ends_with("BYPASS")) return;
  fail_at(std::ranges::find(arguments.modifiers, Field::Th, &ModifierArgument::field)->where,
          "{} {} scope:SCOPE_SYS", hint->text.view(), is_system ? "cannot go with" : "needs");
}

}  // namespace wavesmith
