#include "isa/named_value.h"

#include "isa/name_hash.h"

namespace wavesmith {
namespace {
#include "generated/named_values.inc"
}  // namespace

const NamedValue* find_named(std::string_view name) {
  return find_by_name(NameKey::of(name), name, kNamedValueSlots, kNamedValues);
}

const NamedValue* find_spelled(std::string_view name) {
  return find_by_name(NameKey::of_padded(name), name, kNamedValueSlots, kNamedValues);
}

const NamedValue* namesake_in(const NamedValue* first, NameGroup group,
                              const Processor& processor) {
  while (first != nullptr && (first->group != group || !first->is_on(processor))) {
    first = first->namesake();
  }
  return first;
}

std::span<const NamedValue> named_values(NameGroup group) {
  const auto index = static_cast<size_t>(group);
  return {kNamedValues + kGroupStarts[index], kNamedValues + kGroupStarts[index + 1]};
}

const PaddedText<40>& modifier_name(Field field) {
  return kNamedValues[kModifierNames[static_cast<size_t>(field)]].text;
}

const NamedValue* name_of(NameGroup group, unsigned code, const Processor& processor) {
  for (const NamedValue& value : named_values(group)) {
    const bool has_code = value.is_numbered()
                              ? code >= value.code && value.takes(value.number_for(code))
                              : code == value.code;
    if (has_code && value.is_on(processor)) return &value;
  }
  return nullptr;
}

}  // namespace wavesmith
