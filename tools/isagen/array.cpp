#include "array.h"

#include "isa/name_hash.h"

namespace wavesmith::isagen {

std::string enum_definition(const std::string& name, const std::string& base, const Words& values) {
  std::string text = strformat("enum class {} : {} {{\n", name, base);
  for (const std::string& value : values) text += strformat("  {},\n", camel_case(value));
  return text + "};\n";
}

std::string name_table(const std::string& array_name, const Words& names) {
  if (names.size() > kNameSlots / 2) fail("{} is too full; raise kNameSlots", array_name);
  std::vector<size_t> slots(kNameSlots);
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    size_t slot = name_slot(NameKey::of(names[i]));
    while (slots[slot] != 0) slot = (slot + 1) % kNameSlots;
    slots[slot] = i + 1;
  }
  Array array("uint16_t", array_name);
  for (const size_t entry : slots) array.add(std::to_string(entry));
  return array.definition();
}

}  // namespace wavesmith::isagen
